// What must hold once the faults have ended and the players have left.
import { setTimeout as sleep } from 'node:timers/promises';
import * as fields from './fields';
import { conditionOf, isLive, nameOf, portsOf, setOf } from './fields';
import type { Invariant, Journal } from './journal';
import type { Observer } from './observer';
import { CAMP, REAL } from './sets';

type Violation = readonly [Invariant, subject: string, detail: string];

/** The kubelet backs off for up to a minute after the API server has been away. */
const CONVERGENCE_TIMEOUT_MS = 75_000;

export async function awaitNoViolations(findings: () => Iterable<Violation>, journal: Journal) {
  const deadline = Date.now() + CONVERGENCE_TIMEOUT_MS;
  while ([...findings()].length > 0 && Date.now() < deadline) await sleep(200);
  for (const finding of findings()) journal.violation(...finding);
}

export function* notConverged(observer: Observer): Iterable<Violation> {
  for (const set of observer.all('GameServerSet')) {
    const pods = observer.all('Pod').filter((pod) => setOf(pod) === nameOf(set));
    const current = set.status?.observedGeneration === set.metadata.generation;
    const done = current && ['Ready', 'RolledOut'].every((type) => conditionOf(set, type) === 'True');
    if (!done || pods.length !== set.spec.replicas) {
      const says = JSON.stringify(set.status?.conditions);
      yield ['no convergence', nameOf(set), `has ${pods.length} of ${set.spec.replicas} pods, and says ${says}`];
    }
    for (const pod of pods) {
      const flaw = problemOf(pod, set, observer);
      if (flaw) yield ['no convergence', nameOf(pod), flaw];
    }
  }
  yield* leaks(observer);
}

function problemOf(pod: any, set: any, observer: Observer) {
  const server = observer.get('GameServer', nameOf(pod));
  const summary = ({
    spec: {
      containers: [{ image, env }],
    },
  }: any) => [image, env?.find(({ name }: any) => name === 'MAP')?.value].join();
  if (!fields.isServing(pod) || server?.status?.currentState !== 'Ready') return 'is not Ready';
  if (summary(pod) !== summary(set.spec.gameServerTemplate)) return 'is not on the last template';
  if (server.spec.opsState === 'Kill') return 'has not been killed';
  if (!fields.allocationOn(server) && (fields.isProtected(pod) || fields.noticeOn(pod))) return 'is still protected';
  if (setOf(pod) === REAL.set) return undefined;

  const { currentNetworkState, externalAddresses } = server.status.networkStatus ?? {};
  const [listening] = portsOf(observer.get('Service', nameOf(pod)) ?? pod);
  const published = externalAddresses?.[0]?.ports[0].port;
  const reachable = currentNetworkState === 'Ready' && listening?.endsWith(`:${published}`);
  return reachable ? undefined : `publishes port ${published}, and listens on ${listening}`;
}

function* leaks(observer: Observer): Iterable<Violation> {
  const leak = (object: any, detail: string): Violation => ['leak', nameOf(object), `(${object.kind}) ${detail}`];
  const hasPod = (name: string) => !!observer.get('Pod', name);
  for (const object of observer.everything()) if (!isLive(object)) yield leak(object, 'is stuck terminating');
  for (const job of observer.all('Job')) if (!fields.isFailedPrune(job)) yield leak(job, 'outlives its work');
  for (const server of observer.all('GameServer')) {
    if (!hasPod(nameOf(server))) yield leak(server, 'has no pod');
    if (server.spec.opsState === 'Allocated') yield leak(server, 'is allocated to nobody');
  }
  for (const claim of observer.all('PersistentVolumeClaim')) {
    // As in Kubernetes, the claim of an id that had no pod when it was scaled away stays until its set goes.
    if (claim.metadata.ownerReferences?.[0]?.kind === 'Pod')
      yield leak(claim, 'outlives the pod that it was to go with');
  }

  const claimed = new Map(
    observer.all('PortClaim').map((claim) => [`${claim.spec.balancer}:${claim.spec.port}`, claim]),
  );
  for (const service of observer.all('Service')) {
    if (setOf(service) !== CAMP && !hasPod(nameOf(service))) yield leak(service, 'has no pod');
    for (const port of portsOf(service)) {
      if (claimed.get(port)?.spec.server === nameOf(service)) claimed.delete(port);
      else yield ['port given twice', nameOf(service), `listens on ${port} without its claim`];
    }
  }
  for (const claim of claimed.values()) yield leak(claim, `of ${claim.spec.server} is not in use`);
}

const GO_WITH_THEIR_SET =
  'GameServerSet StatefulSet ControllerRevision Pod GameServer Service PortClaim PodDisruptionBudget Job';

/** What should be gone after the sets are deleted. The requests that the suite made itself, named `work-N`, stay. */
export function* leftBehind(observer: Observer): Iterable<Violation> {
  const claims = observer.all('PersistentVolumeClaim').filter((claim) => nameOf(claim).includes(CAMP));
  const checks = observer.all('RepositoryCheck').filter((check) => !nameOf(check).startsWith('work-'));
  for (const object of [...GO_WITH_THEIR_SET.split(' ').flatMap(observer.all), ...claims, ...checks]) {
    yield ['leak', nameOf(object), `(${object.kind}) outlives its set`];
  }
}

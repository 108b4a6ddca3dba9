import type { SelfSubjectAccessReview } from 'kubernetes-types/authorization/v1';
import { BlockList, isIP } from 'node:net';
import type { Resource } from '../../api/kubernetes/object';
import { Namespaces, resource, StorageClasses } from '../../api/kubernetes/resources';
import { GAME_MANAGER } from '../../api/platform/game-manager';
import { Crds } from '../../api/schema/crd';
import { checkKind, type CheckResult, checkSocket } from '../../explain/cluster-fit';
import { nodeHosts } from '../../network/addresses';
import { NetworkKey } from '../../network/keys';
import { DEFAULT_NODE_ADDRESS_TYPES } from '../../network/settings/common';
import { platformRefusal } from '../../runtime/installation';
import { firstFew } from '../../support/wording';
import { RUNNING, SUPPORTING } from '../operations/removal';
import { checkPodSecurity, checkWebhooks } from './admission';
import type { DoctorSubject } from './subject';

const OLDEST_MINOR = 27;
const OwnAccessReviews = resource<SelfSubjectAccessReview>(
  'authorization.k8s.io/v1',
  'SelfSubjectAccessReview',
  'selfsubjectaccessreviews',
  'Cluster',
);

const ok = (message: string): CheckResult => ({ level: 'ok', message });

/** In the order in which they are printed. */
export const CHECKS: Record<string, (subject: DoctorSubject) => CheckResult | Promise<CheckResult>> = {
  version: checkVersion,
  cluster: ({ facts, platform }) => checkKind(facts, platform),
  rights: checkRights,
  openkruise: checkOpenKruise,
  'pod-security': checkPodSecurity,
  socket: ({ facts, platform }) => checkSocket(facts, platform),
  storage: checkStorage,
  platform: checkProcesses,
  webhooks: checkWebhooks,
  addresses: checkAddresses,
};

function checkVersion({ facts: { version } }: DoctorSubject): CheckResult {
  return Number(/^v1\.(\d+)/.exec(version)?.[1]) < OLDEST_MINOR
    ? { level: 'problem', message: `${version} is too old; upgrade the cluster to 1.${OLDEST_MINOR} or later` }
    : ok(version);
}

async function checkRights({ kube, platform, health }: DoctorSubject): Promise<CheckResult> {
  const builtIn = [Crds, Namespaces, ...RUNNING, ...SUPPORTING].filter(
    ({ group }) => !/\.(com|openshift\.io)$/.test(group),
  );
  const needs = builtIn.flatMap((kind): [string, Resource][] =>
    // Only someone who may escalate and bind can grant rights that they lack.
    ['create', 'patch', ...(kind.kind === 'ClusterRole' ? ['escalate', 'bind'] : [])].map((verb) => [verb, kind]),
  );
  const lacking = await Promise.all(
    needs.map(async ([verb, { group, plural, namespaced }]) => {
      const namespace = namespaced ? GAME_MANAGER.namespace : undefined;
      const spec = { resourceAttributes: { verb, group, resource: plural, namespace } };
      return (await kube.create(OwnAccessReviews, { spec })).status?.allowed ? [] : `${verb} ${plural}`;
    }),
  );
  const names = lacking.flat();
  if (names.length === 0) return ok('you may install and upgrade the platform');
  const isInstalled = !!platform && health.some(({ state }) => state !== 'absent');
  return {
    level: isInstalled || health.some(({ state }) => state === 'unknown') ? 'warning' : 'problem',
    message: `you may not ${firstFew(names)}; to install or upgrade the platform, use an account bound to cluster-admin`,
  };
}

async function checkOpenKruise({ kube }: DoctorSubject): Promise<CheckResult> {
  const refusal = await platformRefusal(kube);
  return refusal ? { level: 'problem', message: refusal } : ok('nothing of it is in the way');
}

async function checkStorage({ kube }: DoctorSubject): Promise<CheckResult> {
  const annotation = 'storageclass.kubernetes.io/is-default-class';
  const classes = await kube.list(StorageClasses);
  // Of several defaults, Kubernetes takes the newest.
  const chosen = classes
    .filter(({ metadata }) => metadata.annotations?.[annotation] === 'true')
    .sort((a, b) => Date.parse(a.metadata.creationTimestamp ?? '') - Date.parse(b.metadata.creationTimestamp ?? ''))
    .at(-1);
  if (chosen) return ok(`the default storage class is ${chosen.metadata.name}`);
  const remedy =
    classes.length > 0
      ? `set storage.storageClass to one of ${firstFew(classes.map(({ metadata }) => metadata.name))}, or annotate one ${annotation}=true`
      : "install your cloud's CSI driver, and create a class";
  return {
    level: 'warning',
    message: `no storage class is the default, so a server with storage would not start; ${remedy}`,
  };
}

function checkProcesses({ health }: DoctorSubject): CheckResult {
  const all = (wanted: string): boolean => health.every(({ state }) => state === wanted);
  if (all('absent')) return { level: 'skipped', message: 'it is not installed' };
  if (all('up')) return ok(`${health.map(({ name }) => name).join(', ')} are up`);
  const unwell = health.filter(({ state }) => state !== 'up');
  const only = (...states: string[]): boolean => unwell.every(({ state }) => states.includes(state));
  return {
    level: only('unknown') ? 'skipped' : only('unknown', 'degraded') ? 'warning' : 'problem',
    message: unwell.map(({ name, message }) => `${name}: ${message}`).join('; '),
  };
}

const PRIVATE = new BlockList();
for (const block of [
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.168.0.0/16',
  'fc00::/7',
  'fe80::/10',
]) {
  const [address = '', bits] = block.split('/');
  PRIVATE.addSubnet(address, Number(bits), familyOf(address));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

/** It asks the rule that gives a server with host ports or node ports its address. */
function checkAddresses({ facts: { nodes } }: DoctorSubject): CheckResult {
  if (!nodes?.length)
    return { level: 'skipped', message: nodes ? 'the cluster has no nodes' : 'you may not list nodes' };
  const hidden = nodes.flatMap((node) => {
    const hosts = nodeHosts(node, { nodeAddressTypes: DEFAULT_NODE_ADDRESS_TYPES, ipFamilies: undefined });
    const address = 'reason' in hosts ? undefined : hosts[0]?.ip;
    const isPrivate =
      !address ||
      (isIP(address) ? PRIVATE.check(address, familyOf(address)) : /\.(internal|local)$|^[^.]+$/.test(address));
    return isPrivate ? `${node.metadata?.name} (${address ?? 'none'})` : [];
  });
  if (hidden.length === 0) return ok('every node publishes a public address');
  const remedy = `annotate each node with ${NetworkKey.publicAddress}, or use a load balancer`;
  return {
    level: 'warning',
    message: `players outside its network cannot reach host ports or node ports on ${firstFew(hidden)}; ${remedy}`,
  };
}

// Tests the agent against a mock hub that can send any message.
import { Size } from 'cdk8s';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { ServerTemplate } from '../../../lib';
import { GameServerBackups } from '../../../lib/api/backup/game-server-backup';
import { GameServerRestores } from '../../../lib/api/backup/game-server-restore';
import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { Claims, Events, Pods, Services } from '../../../lib/api/kubernetes/resources';
import {
  api,
  auditMark,
  eventually,
  images,
  onSimulatedNodes,
  podManifest,
  requestKind,
  useScope,
} from '../../support';
import { startAgent, synthesisedIn } from '../../support/agents';
import { gameSets } from '../../support/game-sets';
import { MockHub, type MockLink } from '../../support/mock-hub';

const scope = useScope();
const { namespace } = scope;
const sets = gameSets(scope);
const hub = new MockHub(scope.takePort());
let agent: Awaited<ReturnType<typeof startAgent>>;
let link: MockLink;

const target = (kind: 'sets' | 'servers', name: string) => ({ name, uid: link.views(kind)[name].uid });
const agentWrites = (since: number) =>
  scope
    .writes(since)
    .filter(({ user }) => user.username.endsWith(':shardkit-agent'))
    .map(requestKind);
const create = (name: string, settings?: object, template = 'survival') =>
  link.command({ type: 'createDedicated', namespace, template, name, settings });

beforeAll(async () => {
  scope.atEnd(() => hub.close());
  const [template] = synthesisedIn(
    namespace,
    (chart) =>
      new ServerTemplate(chart, 'survival', {
        image: images.busybox1,
        ports: [{ name: 'game', port: 25565 }],
        env: { RCON: 'from-the-template' },
        storage: { size: Size.gibibytes(1), path: '/data' },
        podOverrides: onSimulatedNodes(),
        maxServers: 1,
        settings: { mode: { type: 'choice', env: 'MODE', choices: ['easy', 'hard'], default: 'easy' } },
      }),
  );
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const backup = { apiVersion: 'shardkit.dev/v1alpha1', kind: 'GameServerBackup' };
  [agent] = await Promise.all([
    startAgent(scope, { hubUrl: hub.url, token: `\uFEFF${hub.token}\r\n` }),
    sets.make('arena', {
      replicas: 3,
      container: {
        env: [{ name: 'PASSWORD', value: 'in-the-pod' }],
        volumeMounts: [{ name: 'data', mountPath: '/data' }],
      },
      template: { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] },
      spec: { shardkit: { backup: { repositorySecret: 'absent' } } },
    }),
    sets.make('lobby', { replicas: 1 }),
    scope.apply(template),
    scope.apply(podManifest('database-0')),
    scope.apply({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'database' }, spec: { ports: [{ port: 1 }] } }),
    scope.apply({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data-old-0' }, spec: claim }),
    scope.apply({ ...backup, metadata: { name: 'of-lobby' }, spec: { server: 'lobby-0' } }),
  ]);
  link = await hub.linked();
  await eventually(() => expect(link.views('servers')['arena-2']).toMatchObject({ state: 'Ready' }));
});

test('the agent reports no environment variables, and has no access to Secrets, exec or other namespaces', async () => {
  expect(link.messages[0]).toMatchObject({ type: 'hello', namespaces: [namespace], readOnly: false });
  expect(Object.keys(link.views('templates'))).toEqual(['survival']);
  await link.query({ type: 'details', namespace, server: 'arena-0' });
  await link.query({ type: 'revisions', namespace, set: 'arena' });
  expect(JSON.stringify(link.messages)).not.toMatch(/in-the-pod|from-the-template|PASSWORD|RCON|MODE/);

  const may = async (verb: string, resource: string, more: object = {}) => {
    const user = `system:serviceaccount:${scope.home}:shardkit-agent`;
    const body = { spec: { user, resourceAttributes: { namespace, verb, resource, ...more } } };
    return (await api.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { body })).status.allowed;
  };
  expect(await may('list', 'pods')).toBe(true);
  const withheld = await Promise.all([
    ...['get', 'list'].flatMap((verb) => [may(verb, 'secrets'), may(verb, 'configmaps')]),
    ...['get', 'create'].map((verb) => may(verb, 'pods', { subresource: 'exec' })),
    may('create', 'pods'),
    may('create', 'servertemplates', { group: 'shardkit.dev' }),
    may('delete', 'persistentvolumeclaims'),
    may('list', 'pods', { namespace: 'default' }),
    may('list', 'nodes', { namespace: '' }),
  ]);
  expect(withheld).not.toContain(true);
});

test('the agent refuses commands and queries outside the protocol, and writes nothing', async () => {
  const since = auditMark();
  const [set, servers] = [target('sets', 'arena'), [target('servers', 'arena-0')]];
  const foreign = (await link.query({ type: 'revisions', namespace, set: 'lobby' })).revisions[0].name;
  const commands: [string, object][] = [
    ['Invalid', { type: 'apply', manifest: podManifest('mine') }],
    ['Invalid', { type: 'updateServers', servers, change: { containers: [{ name: 'game', image: 'mine' }] } }],
    ['Invalid', { type: 'updateServers', servers, change: {} }],
    ['Invalid', { type: 'scale', set: { ...set, name: '../../secrets/x' }, replicas: 1 }],
    ['Invalid', { type: 'scale', set, replicas: -1 }],
    ['Forbidden', { type: 'scale', namespace: 'kube-system', set, replicas: 1 }],
    ['Conflict', { type: 'scale', set: { ...set, uid: 'earlier' }, replicas: 1, confirm: true }],
    ['Forbidden', { type: 'deleteDedicated', set, confirm: true }],
    ['Conflict', { type: 'stop', set, confirm: true }],
    ['NotFound', { type: 'rollBack', set, revision: foreign, confirm: true }],
    ['NotFound', { type: 'restore', server: 'arena-0', backup: 'of-lobby' }],
    ['NotFound', { type: 'restore', server: 'arena-0', backup: 'deadbeef' }],
    ['Invalid', { type: 'restore', server: 'arena-0', fromServer: 'other/realm-0' }],
    ['Invalid', { type: 'restore', server: 'arena-0', skipSafetyCopy: true }],
    ['NotFound', { type: 'backUp', server: 'arena-77' }],
    ['Invalid', { type: 'allocate', request: { set: 'arena', labels: { 'game.kruise.io/owner-gss': 'lobby' } } }],
    ['Invalid', { type: 'allocate', request: { set: 'arena', waitSeconds: 600 } }],
    ['NotFound', { type: 'createDedicated', template: 'arena', name: 'mine' }],
    ['Invalid', { type: 'createDedicated', template: 'survival', name: 'mine', image: 'mine' }],
    ['Invalid', { type: 'createDedicated', template: 'survival', name: 'mine', settings: { RCON: 'x' } }],
    ['Invalid', { type: 'createDedicated', template: 'survival', name: 'mine', settings: { mode: '$(RCON)' } }],
  ];
  const queries: [string, object][] = [
    ['NotFound', { type: 'logs', server: 'database-0' }],
    ['NotFound', { type: 'events', of: 'server', name: 'database-0' }],
    ['NotFound', { type: 'why', server: 'database-0' }],
    ['Forbidden', { type: 'logs', namespace: 'kube-system', server: 'arena-0' }],
    ['Invalid', { type: 'secret', name: 'absent' }],
  ];
  for (const [ask, cases] of [[link.command, commands] as const, [link.query, queries] as const]) {
    const answers = await Promise.all(cases.map(([, asked]) => ask({ namespace, ...asked })));
    expect(answers.map(({ code }, index) => [code, cases[index]![1]])).toEqual(cases);
  }
  const database = { name: 'database-0', uid: (await scope.get(Pods, 'database-0')).metadata.uid };
  const restart = { type: 'restartServers', namespace, servers: [database, { name: 'arena-0', uid: 'earlier' }] };
  expect((await link.command(restart)).outcomes.map(({ error }: any) => error.code)).toEqual(['NotFound', 'Conflict']);
  expect(agentWrites(since)).toEqual([]);
  expect(await scope.names(GameServerRestores)).toEqual([]);
  expect(await scope.names(GameServerBackups)).toEqual(['of-lobby']);
});

test('createDedicated refuses a taken name or volume, respects maxServers, and completes a partial creation on retry', async () => {
  for (const name of ['database', 'arena', 'old']) expect(await create(name)).toMatchObject({ code: 'Conflict' });
  const both = await Promise.all([create('mine'), create('yours')]);
  expect(both).toMatchObject([{ name: 'mine', server: 'mine-0' }, { code: 'Exhausted' }]);
  expect(await create('mine')).toMatchObject({ code: 'Conflict' });
  await scope.delete(Services, 'mine');
  // The game manager may already have put its finalizer on the Service.
  await eventually(async () => expect(await scope.names(Services)).toEqual(['database']));
  expect(await create('mine')).toEqual({ name: 'mine', server: 'mine-0' });
  expect(await scope.names(Services)).toEqual(['database', 'mine']);

  await sets.settled('mine');
  const set = target('sets', 'mine');
  expect(await link.command({ type: 'scale', namespace, set, replicas: 50 })).toMatchObject({ code: 'Conflict' });
  const { uid } = (await scope.get(Claims, 'data-mine-0')).metadata;
  expect(await link.command({ type: 'deleteDedicated', namespace, set })).toEqual({ changed: true });
  await eventually(async () => expect(await scope.names(Services)).toEqual(['database']));
  expect(await create('mine', { mode: 'hard' })).toMatchObject({ name: 'mine' });
  expect((await scope.get(Claims, 'data-mine-0')).metadata.uid).toBe(uid);
});

test('a repeated command runs once, and an expired command does not run', async () => {
  const since = auditMark();
  const servers = [target('servers', 'arena-1')];
  const setTo = (opsState: string) => ({ type: 'updateServers', namespace, servers, change: { opsState } });
  const first = link.envelope(setTo('Maintaining'), { actor: 'eve\nkubelet' });
  expect(await link.exchange(first)).toEqual({ outcomes: [{ name: 'arena-1', changed: true }] });
  await sets.tell('arena-1', { opsState: 'None' });
  link.send(first);
  const { clockMs } = link.messages.findLast(({ type }) => type === 'heartbeat');
  expect(await link.command(setTo('Kill'), { notAfterMs: clockMs })).toMatchObject({ code: 'Expired' });

  expect(link.answersTo(first.id)).toHaveLength(1);
  expect((await scope.get(GameServers, 'arena-1')).spec.opsState).toBe('None');
  await eventually(() => expect(agentWrites(since)).toEqual(['patch gameservers', 'create events']));
  const events = (await scope.list(Events)).filter(({ reason }) => reason === 'Changed');
  expect(events.map(({ message }) => message)).toEqual(['eve\uFFFDkubelet set opsState to Maintaining']);
});

test('an oversized or unknown message closes the link, and the agent reconnects with the rotated token', async () => {
  hub.token = 'second-token';
  link.send(link.envelope({ type: 'scale', padding: 'x'.repeat(300_000) }));
  await once(link.socket, 'close');
  await eventually(() => expect(agent.log()).toContain("does not know this agent's token"));
  writeFileSync(agent.tokenFile, Buffer.from(`\uFEFF${hub.token}\r\n`, 'utf16le'));
  link = await hub.linked();
  expect(Object.keys(link.views('sets')).sort()).toEqual(['arena', 'lobby', 'mine']);
  link.send(['nonsense']);
  expect(String((await once(link.socket, 'close'))[1])).toBe('the hub sent an unknown message');
  expect(agent.log()).not.toMatch(/(first|second)-token/);
});

test('a read-only agent answers queries and refuses every command', async () => {
  await agent.stop();
  await eventually(() => hub.links.every(({ socket }) => socket.readyState === socket.CLOSED));
  await startAgent(scope, { hubUrl: hub.url, token: hub.token, readOnly: true, name: 'onlooker' });
  link = await hub.linked();
  expect(await link.query({ type: 'why', namespace, server: 'arena-0' })).toMatchObject({ verdict: 'fine' });
  const scale = { type: 'scale', namespace, set: target('sets', 'arena'), replicas: 0, confirm: true };
  expect(await link.command(scale)).toEqual({ code: 'Forbidden', message: "this cluster's agent is read-only" });
  expect((await scope.get(GameServerSets, 'arena')).spec.replicas).toBe(3);
});

// Sends real packets to real containers, through host ports, kube-proxy and an ingress controller.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { isTrue } from '../../../lib/api/kubernetes/conditions';
import { Events, Pods, Services } from '../../../lib/api/kubernetes/resources';
import {
  cluster,
  consistently,
  eventually,
  images,
  KUBELET_SYNC,
  needsHarness,
  udpExchange,
  useScope,
} from '../../support';
import { gameSets } from '../../support/game-sets';
import { networks } from '../../support/networks';

const scope = useScope();
const net = networks(scope);
const sets = gameSets(scope);

// Answers on TCP and UDP 7777, and on HTTP 3000, with its name and the address that it believes it has.
const GAME = `
const self = () => require('os').hostname() + ' ' + require('fs').readFileSync('/etc/shardkit/address', 'utf8');
require('net').createServer((client) => client.on('error', () => {}).end(self())).listen(7777);
require('http').createServer((_, response) => response.end(self())).listen(3000);
const udp = require('dgram').createSocket('udp4');
udp.on('message', (_, from) => udp.send(self(), from.port, from.address)).bind(7777);`;
const game = { name: 'game', image: 'node:24-slim', command: ['node', '-e', GAME] };
const real = { real: true, container: game };

async function ask({ host, port, protocol }: { host: string; port: number; protocol: string }) {
  if (protocol === 'UDP') return String(await udpExchange(host, port, 'who'));
  return text(connect({ host, port, signal: AbortSignal.timeout(1_000) }));
}

const answersAs = (server: string, endpoints: Parameters<typeof ask>[0][]) =>
  Promise.all(endpoints.map((endpoint) => eventually(async () => expect(await ask(endpoint)).toMatch(`${server} `))));

test.concurrent('HostPort: each server answers on TCP and UDP, and reads its own address', async () => {
  await net.start('host', 'Kubernetes-HostPort', { ContainerPorts: 'game:7777/TCPUDP' }, { ...real, replicas: 2 });
  for (const server of ['host-0', 'host-1']) {
    const endpoints = await net.endpoints(server);
    const { port } = endpoints[0]!;
    expect(endpoints).toEqual(['TCP', 'UDP'].map((protocol) => ({ host: cluster.nodeIP, port, protocol })));
    for (const endpoint of endpoints) {
      await eventually(
        async () => expect(await ask(endpoint)).toBe(`${server} ${cluster.nodeIP}:${port}`),
        KUBELET_SYNC,
      );
    }
  }

  await net.disable('host-0');
  await eventually(async () => (await scope.list(Events)).some(({ reason }) => reason === 'NetworkNotDisabled'));
  await answersAs('host-0', await net.endpoints('host-0'));
});

test.concurrent(
  'NodePort: disabling cuts traffic, and a fixed address survives disabling, pod deletion and scale-down',
  async () => {
    await net.start('duel', 'Kubernetes-NodePort', { PortProtocols: '7777/TCPUDP', Fixed: 'true' }, real);
    const endpoints = await net.endpoints('duel-0');
    expect(endpoints.map(({ protocol }) => protocol)).toEqual(['TCP', 'UDP']);
    expect(endpoints[1]!.port).toBe(endpoints[0]!.port);
    const isBack = async () => {
      expect(await net.endpoints('duel-0')).toEqual(endpoints);
      await answersAs('duel-0', endpoints);
    };
    await isBack();

    await net.disable('duel-0');
    await net.inState('duel-0', 'NotReady');
    for (const endpoint of endpoints) await eventually(() => expect(ask(endpoint)).rejects.toThrow());
    await net.disable('duel-0', false);
    await isBack();

    const { uid } = (await scope.get(Pods, 'duel-0')).metadata;
    await scope.delete(Pods, 'duel-0');
    await eventually(async () => (await scope.get(Pods, 'duel-0')).metadata.uid !== uid);
    await isBack();

    await sets.edit('duel', { replicas: 0 });
    await sets.settled('duel', []);
    await sets.edit('duel', { replicas: 1 });
    await isBack();

    await scope.delete(GameServerSets, 'duel');
    await eventually(async () => !(await scope.find(Services, 'duel-0')));
  },
);

test.concurrent('AllowNotReadyContainers: the game answers all through an update of its sidecar', async () => {
  const withSidecar = (image: string) => [game, { name: 'sidecar', image }];
  // The grace period keeps the pod unready for long enough that kube-proxy would drop it.
  const rollingUpdate = { podUpdatePolicy: 'InPlaceIfPossible', inPlaceUpdateStrategy: { gracePeriodSeconds: 3 } };
  await net.start(
    'lobby',
    'Kubernetes-NodePort',
    { PortProtocols: '7777', AllowNotReadyContainers: 'sidecar' },
    { real: true, podSpec: { containers: withSidecar(images.busybox1) }, spec: { updateStrategy: { rollingUpdate } } },
  );
  const [endpoint] = await net.endpoints('lobby-0');
  await sets.settled('lobby');
  await answersAs('lobby-0', [endpoint!]);
  const before = await scope.get(Pods, 'lobby-0');

  await sets.edit('lobby', { gameServerTemplate: { spec: { containers: withSidecar(images.busybox2) } } });
  const answers: { ready: boolean; answer: string }[] = [];
  await eventually(async () => {
    const { status } = await scope.get(Pods, 'lobby-0');
    const ready = isTrue(status.conditions, 'Ready');
    answers.push({ ready, answer: await ask(endpoint!).catch(String) });
    return (
      ready && status.containerStatuses.some(({ name, restartCount }: any) => name === 'sidecar' && restartCount > 0)
    );
  });
  expect(answers.filter(({ answer }) => !answer.startsWith('lobby-0 '))).toEqual([]);
  expect(answers.filter(({ ready }) => !ready).length).toBeGreaterThan(0);
  expect((await scope.get(Pods, 'lobby-0')).metadata.uid).toBe(before.metadata.uid);
  await eventually(async () => !(await scope.get(Services, 'lobby-0')).spec.publishNotReadyAddresses);
  await consistently(async () => (await ask(endpoint!)).startsWith('lobby-0 '), { forMs: 1_000 });
});

test.concurrent('Ingress: traefik routes each host to its own server', async () => {
  needsHarness('the program traefik');
  const port = scope.takePort();
  const flags = [
    `--entryPoints.web.address=127.0.0.1:${port}`,
    `--providers.kubernetesingress.namespaces=${scope.namespace}`,
    '--global.checkNewVersion=false',
    '--global.sendAnonymousUsage=false',
  ];
  const traefik = spawn('traefik', flags, { stdio: 'ignore' });
  scope.atEnd(() => traefik.kill('SIGKILL'));
  await once(traefik, 'spawn');

  const conf = { Host: 'table<id>.cards.example', Path: '/play', PathType: 'Prefix', Port: '3000' };
  await net.start('poker', 'Kubernetes-Ingress', conf, { ...real, replicas: 2 });
  for (const id of [0, 1]) {
    const host = `table${id}.cards.example`;
    const { externalAddresses } = await net.inState(`poker-${id}`, 'Ready');
    expect(externalAddresses).toEqual([{ ip: '', endPoint: host, ports: [{ name: '/play', port: 3000 }] }]);
    await eventually(async () => {
      const [response] = await once(get({ host: '127.0.0.1', port, path: '/play', headers: { host } }), 'response');
      expect(await text(response)).toBe(`poker-${id} ${host}/play`);
    }, KUBELET_SYNC);
  }
});

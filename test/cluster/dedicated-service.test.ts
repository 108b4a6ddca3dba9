import { App, Chart, Duration } from 'cdk8s';
import { DedicatedServer } from 'shardkit';
import { Services } from '../../lib/api/core';
import { GameServers } from '../../lib/api/kinds/game-server';
import { cluster, eventually, images, useScope } from '../support';
import { gameSets } from '../support/game-sets';

const scope = useScope();
const { settled, tell } = gameSets(scope);

/** A web server that answers with the port that it listens on. */
function manifestOf(name: string, port: number, portName?: string) {
  const app = new App();
  new DedicatedServer(new Chart(app, 'games', { namespace: scope.namespace }), name, {
    image: images.busybox1,
    command: ['sh', '-c', `echo ${port} > /data/index.html; trap exit TERM; httpd -f -p ${port} -h /data & wait`],
    ports: [{ name: portName, port }],
    readiness: { tcp: port, period: Duration.seconds(1) },
    storage: { size: '10Mi', path: '/data' },
    service: { type: 'NodePort' },
    protection: {},
  });
  return app.synthYaml();
}

const answers = (name: string, port: number) =>
  eventually(async () => {
    const [{ nodePort }] = (await scope.get(Services, name)).spec.ports;
    const reply = await fetch(`http://${cluster.nodeIP}:${nodePort}/`, { signal: AbortSignal.timeout(1_000) });
    expect(await reply.text()).toBe(`${port}\n`);
  });

test.concurrent.each([
  { name: 'named', from: 'game', to: 'game', flags: ['--server-side'] },
  { name: 'unnamed', flags: ['--server-side'] },
  { name: 'newly-named', to: 'game', flags: [] },
])(
  'the Service of an occupied server reaches the old pod and then the new one, when its $name port changes',
  async ({ name, from, to, flags }) => {
    const deploy = async (port: number, portName?: string) => {
      await scope.kubectl(['apply', '-f', '-', ...flags], { input: manifestOf(name, port, portName) });
      expect((await scope.get(Services, name)).spec.ports).toMatchObject([{ port }]);
    };
    await deploy(8080, from);
    await settled(name);
    await tell(`${name}-0`, { opsState: 'Allocated' });
    await eventually(async () => {
      const labels = await scope.kubectl(['get', 'pod', `${name}-0`, '--show-labels']);
      expect(labels).toContain('shardkit.dev/protected=true');
    });

    for (const port of [8081, 8081, 8082]) {
      await deploy(port, to);
      await eventually(async () => expect((await scope.get(Services, name)).spec.ports[0].targetPort).toBe(8080));
      await answers(name, 8080);
    }
    expect((await scope.get(GameServers, `${name}-0`)).spec.opsState).toBe('Allocated');

    await tell(`${name}-0`, { opsState: 'None' });
    await answers(name, 8082);
  },
  180_000,
);

import { App, Chart, Duration } from 'cdk8s';
import { DedicatedServer, type DedicatedServerProps } from 'shardkit';
import { cluster, eventually, images } from '.';
import { GameServers } from '../../lib/api/game-server';
import { Pods, Services } from '../../lib/api/kubernetes/resources';
import type { TestNamespace } from './namespace';

export const DELETE_AT = 'shardkit.dev/delete-at';

/** Dedicated servers that run a web server, which answers with the port that it listens on. */
export function webServers(scope: TestNamespace) {
  return {
    manifestOf(name: string, port: number, more: Partial<DedicatedServerProps> = {}) {
      const app = new App();
      new DedicatedServer(new Chart(app, 'games', { namespace: scope.namespace }), name, {
        image: images.busybox1,
        command: ['sh', '-c', `echo ${port} > /data/index.html; trap exit TERM; httpd -f -p ${port} -h /data & wait`],
        ports: [{ port }],
        readiness: { tcp: port, period: Duration.seconds(1) },
        storage: { size: '10Mi', path: '/data' },
        ...more,
      });
      return app.synthYaml();
    },
    async occupy(pod: string) {
      await scope.patch(GameServers, pod, { spec: { opsState: 'Allocated' } });
      await eventually(async () => (await scope.get(Pods, pod)).metadata.labels['shardkit.dev/protected'] === 'true');
    },
    async expectAnswer(nodePort: number, port: number) {
      const init = { signal: AbortSignal.timeout(3_000), headers: { connection: 'close' } };
      expect(await (await fetch(`http://${cluster.nodeIP}:${nodePort}/`, init)).text()).toBe(`${port}\n`);
    },
    /** Waits until the manager has taken charge of a LoadBalancer Service. */
    adopted: (name: string) =>
      eventually(
        async () => (await scope.get(Services, name)).metadata.labels?.['shardkit.dev/held'] === 'load-balancer',
      ),
    /** Waits for the time of a Service's deletion, and moves it to a moment from now. */
    async expire(name: string) {
      await eventually(async () => !!(await scope.get(Services, name)).metadata.annotations[DELETE_AT]);
      const soon = new Date(Date.now() + 1_000).toISOString();
      await scope.patch(Services, name, { metadata: { annotations: { [DELETE_AT]: soon } } });
    },
    async expectGone(name: string) {
      const kinds = 'gss,asts,pods,services,endpointslices,configmaps';
      await eventually(async () => expect(await scope.kubectl(['get', kinds, '-o', 'name'])).not.toContain(`/${name}`));
    },
  };
}

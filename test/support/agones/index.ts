import { buildSync } from 'esbuild';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SDK_AUDIENCE, serverPath } from '../../../lib/api/agones-sdk/protocol';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { endpointOf } from '../allocation';
import { api } from '../api';
import { projectRoot, run, spawnChild } from '../commands';
import { eventually } from '../eventually';
import type { TestNamespace } from '../namespace';
import type { Scope } from '../scope';

export const SDK_GAME = 'agones-game:1';

export async function publishSdkGame({ dir }: TestNamespace) {
  const root = mkdtempSync(join(dir, 'image-'));
  const outfile = join(root, 'game.js');
  buildSync({ entryPoints: [join(__dirname, 'game.mjs')], bundle: true, platform: 'node', outfile });
  await run('host-image', [`library/${SDK_GAME}`, 'node', root, '--cmd', '/game.js']);
}

/** The token that the kubelet would give the pod's sidecar. */
export async function podTokenOf(scope: TestNamespace, name: string, audiences = [SDK_AUDIENCE]): Promise<string> {
  const { uid } = (await eventually(() => scope.get(Pods, name))).metadata;
  const spec = { audiences, boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name, uid } };
  const path = `/api/v1/namespaces/${scope.namespace}/serviceaccounts/default/token`;
  return (await api.request('POST', path, { body: { spec } })).status.token;
}

/** Runs the sidecar of a pod on a simulated node as a process of this machine, from its bundle. */
export async function startSidecar(scope: Scope, name: string, ports: [number, number], replica = scope.game) {
  const [grpcPort, httpPort] = ports;
  const { ca, url, servername } = await endpointOf(scope, replica);
  const credentials = mkdtempSync(join(scope.dir, 'sidecar-'));
  writeFileSync(join(credentials, 'ca.crt'), ca);
  writeFileSync(join(credentials, 'token'), await podTokenOf(scope, name));
  const flags = { url: url + serverPath(scope.namespace, name), servername, credentials };
  const args = Object.entries({ ...flags, 'grpc-port': grpcPort, 'http-port': httpPort });
  const bundle = join(projectRoot, 'build/bundles/agones-sdk.js');
  const child = spawnChild([process.execPath, bundle, ...args.map(([flag, value]) => `--${flag}=${value}`)]);
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream!.on('data', (chunk) => (log += chunk));
  const exited = once(child, 'exit');
  const stop = () => (child.kill('SIGKILL'), exited);
  scope.atEnd(stop);
  await eventually(() => log.includes('Listening'));

  const origin = `http://127.0.0.1:${httpPort}`;
  const send = async (method: string, path: string, body?: unknown) => {
    const response = await fetch(origin + path, { method, body: body === undefined ? body : JSON.stringify(body) });
    return { status: response.status, body: (await response.json()) as any };
  };
  const call = async (...request: Parameters<typeof send>) => {
    const { status, body } = await send(...request);
    if (status !== 200) throw new Error(body.message);
    return body;
  };
  return { grpcPort, httpPort, origin, send, call, stop, log: () => log, server: () => call('GET', '/gameserver') };
}

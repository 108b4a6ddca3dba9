// existing-cluster.ts CONTEXT COMMAND...   runs a command beside a throw-away cluster that the contributor has made.
// It adds what the tests need: an administrator's token, simulated nodes, and the stand-in for storage.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { kubectl, projectRoot, spawnChild } from '../commands';
import { eventually } from '../eventually';
import { SIMULATED } from '../stand-ins/simulation';

const ACCOUNT = 'shardkit-tests';
const [context = '', program = '', ...args] = process.argv.slice(2);
const theirs = (...args: string[]) => kubectl([`--context=${context}`, ...args]);
const read = async (...args: string[]) => JSON.parse(await theirs(...args, '-o', 'json'));

/** The tests delete CRDs, so a cluster with anybody's games in it is no throw-away cluster. */
async function refuseGames() {
  const installed = await theirs('get', 'crd', '-o', 'name');
  for (const kind of ['gameserversets.game.kruise.io', 'statefulsets.apps.kruise.io']) {
    const [found] = installed.includes(kind) ? (await read('get', kind, '--all-namespaces')).items : [];
    if (!found) continue;
    const { namespace, name } = found.metadata;
    throw new Error(`it holds ${found.kind} ${namespace}/${name}, which the tests could delete; use an empty cluster`);
  }
}

/** The tests' client knows only tokens, and kind and k3d give out client certificates. */
async function kubeconfigWithToken() {
  await theirs('-n', 'default', 'create', 'serviceaccount', ACCOUNT);
  const binding = ['--clusterrole=cluster-admin', `--serviceaccount=default:${ACCOUNT}`];
  await theirs('create', 'clusterrolebinding', ACCOUNT, ...binding);
  const token = (await theirs('-n', 'default', 'create', 'token', ACCOUNT, '--duration=6h')).trim();
  const [{ cluster }] = (await read('config', 'view', '--minify', '--flatten')).clusters;
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'local',
    contexts: [{ name: 'local', context: { cluster: 'local', user: 'admin' } }],
    clusters: [{ name: 'local', cluster }],
    users: [{ name: 'admin', user: { token } }],
  });
}

/** Also before a run, in case the last one was cut off. */
async function removeAdditions() {
  await theirs('delete', 'nodes', '-l', SIMULATED);
  await theirs('-n', 'default', 'delete', '--ignore-not-found', 'serviceaccount,clusterrolebinding', ACCOUNT);
  await theirs('delete', 'storageclasses', '--all');
}

async function main() {
  await refuseGames();
  // The stand-in replaces the cluster's own storage classes, whose provisioner cannot serve a simulated node.
  const classes = await read('get', 'storageclasses');
  await removeAdditions();
  const dir = mkdtempSync(join(tmpdir(), 'shardkit-cluster.'));
  const { major, minor } = (await read('version')).serverVersion;
  const env = {
    ...process.env,
    EXISTING_CLUSTER: context,
    CLUSTER_DIR: dir,
    KUBECONFIG: join(dir, 'kubeconfig'),
    K8S_VERSION: `${major}.${parseInt(minor)}.0`,
  };
  let standIns;
  try {
    writeFileSync(env.KUBECONFIG, await kubeconfigWithToken(), { mode: 0o600 });
    const command = [process.execPath, '--import', 'tsx', 'test/support/stand-ins/main.ts'];
    standIns = spawnChild(command, { cwd: projectRoot, env, stdio: 'inherit' });
    await eventually(() => existsSync(join(dir, 'stand-ins.ready')));
    const child = spawn(program, args, { env, stdio: 'inherit' });
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
    const [code] = await once(child, 'exit');
    process.exitCode = code ?? 1;
  } finally {
    standIns?.kill();
    rmSync(dir, { recursive: true, force: true });
    await removeAdditions();
    if (classes.items.length > 0)
      await kubectl([`--context=${context}`, 'create', '-f', '-'], { input: JSON.stringify(classes) });
  }
}

main().catch((error) => {
  console.error(`Cannot use the context ${context}: ${error.message}`);
  process.exit(2);
});

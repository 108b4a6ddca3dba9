import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { constants, homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../../..', import.meta.url));
export const KUBERNETES = { usual: '1.34.3', oldest: '1.25.3' };

/** Runs a program at the project's root and returns its exit code. A signal is passed on, so that it can clean up. */
export async function launch([program, ...args], options = {}) {
  const child = spawn(program, args, { cwd: root, stdio: 'inherit', ...options });
  let interruption;
  const pass = (signal) => child.kill((interruption = signal));
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const signal of signals) process.on(signal, pass);
  const [code] = await once(child, 'exit').catch((error) => {
    console.error(`Cannot run ${program}: ${error.message}`);
    return [127];
  });
  for (const signal of signals) process.off(signal, pass);
  if (interruption) process.exit(128 + constants.signals[interruption]);
  return code ?? 1;
}

export const node = (script, ...args) => [process.execPath, join(root, script), ...args];
export const tsx = (script, ...args) => [process.execPath, '--import', 'tsx', join(root, script), ...args];

/** Runs each command in turn, and ends this process at the first that fails. */
export async function orExit(...commands) {
  for (const command of commands) {
    const code = await launch(command);
    if (code !== 0) process.exit(code);
  }
}

/** Runs a script that fills the cache and prints a folder. The cluster has no way out, so call this before it starts. */
export function fetched(script) {
  const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'shardkit');
  const options = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  const { error, status, stdout } = spawnSync(join(root, script), [cache], options);
  if (error) console.error(`Cannot run ${script}: ${error.message}`);
  if (status !== 0) process.exit(1);
  return stdout.trim();
}

const works = (program, ...args) => spawnSync(program, args, { stdio: 'ignore' }).status === 0;

/** Why the test cluster cannot run here, and what to do about it. Undefined when it can. */
export function obstacle() {
  if (process.platform !== 'linux') return 'the test cluster needs Linux; run this in a Debian 12 virtual machine';
  if (process.getuid() !== 0) return 'the test cluster needs root; run this again under `sudo -E env "PATH=$PATH"`';
  if (!works('micromamba', '--version')) {
    return 'micromamba, which fetches Kubernetes, is not on the PATH; install it from https://mamba.readthedocs.io';
  }
  if (!works('apt-get', '--version')) {
    return 'apt-get, which fetches etcd and containerd, is missing; run this in a Debian 12 virtual machine';
  }
  if (!works('unshare', '--net', '--mount', '--pid', '--cgroup', '--fork', 'true')) {
    return 'root may not make namespaces here; use a virtual machine or a privileged container';
  }
}

/** Installs Debian's Chromium if there is none. Says why there still is none, and what to do about it. */
export function browserObstacle() {
  const chosen = process.env.CHROMIUM;
  if (works(chosen || 'chromium', '--version')) return undefined;
  if (chosen) return `CHROMIUM names ${chosen}, which does not run; install it, or unset the variable`;
  if (process.getuid?.() === 0 && works('apt-get', '--version')) {
    console.error('Fetching chromium from Debian');
    const options = { stdio: ['ignore', 2, 2], env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
    spawnSync('apt-get', ['update', '-qq'], options);
    spawnSync('apt-get', ['install', '-y', '-qq', '--no-install-recommends', 'chromium'], options);
    if (works('chromium', '--version')) return undefined;
  }
  return 'chromium is not on the PATH; install it, or name a Chromium or Chrome in CHROMIUM';
}

/** Takes the cluster's own flags off the front of a command line. */
export function clusterFlags(argv) {
  const rest = [...argv];
  const flags = {};
  for (;;) {
    const [flag, value] = rest[0]?.split('=') ?? [];
    if (!['--kubernetes', '--context', '--no-node', '--keep-logs'].includes(flag)) return { flags, rest };
    rest.shift();
    if (flag === '--no-node') flags.noNode = true;
    else if (flag === '--keep-logs') flags.keepLogs = true;
    else flags[flag === '--context' ? 'context' : 'version'] = value ?? rest.shift() ?? '';
  }
}

/** The same, for a suite that runs in our own test cluster only. */
export function harnessFlags(argv) {
  const parsed = clusterFlags(argv);
  if (parsed.flags.context !== undefined) refuse('This suite needs our own test cluster; leave --context out', 2);
  return parsed;
}

function refuse(message, code) {
  console.error(message);
  process.exit(code);
}

/** Runs a command beside a new throw-away cluster, the one that `context` names, or the one that this process is in. */
export async function inCluster(command, { version, context, noNode, keepLogs, cwd = root, env } = {}) {
  if (version !== undefined && !/^1\.\d+\.\d+$/.test(version)) {
    refuse(`--kubernetes takes a full version such as ${KUBERNETES.usual}, got "${version}"`, 2);
  }
  if (context !== undefined) {
    if (!context) refuse('--context takes the name of a context in your kubeconfig, such as kind-test', 2);
    if (version || noNode) refuse('--context cannot be combined with --kubernetes or --no-node', 2);
    return launch(tsx('test/support/run/existing-cluster.ts', context, ...command), {
      env: { ...process.env, ...env },
    });
  }
  if (process.env.CLUSTER_DIR) {
    const running = process.env.K8S_VERSION;
    if (version && version !== running) refuse(`This is inside a ${running} cluster; leave it to run ${version}`, 2);
    return launch(command, { cwd, env: { ...process.env, ...env } });
  }
  const why = obstacle();
  if (why) refuse(`Cannot start: ${why}. Or name a throw-away cluster of your own with --context NAME`, 1);
  if (!existsSync(join(root, 'node_modules'))) await orExit(node('scripts/install.mjs'));
  const settings = { K8S_VERSION: version ?? KUBERNETES.usual, NO_NODE: noNode && '1', KEEP_LOGS: keepLogs && '1' };
  return launch([join(root, 'test/support/cluster/with-cluster'), ...command], {
    cwd,
    env: { ...process.env, ...env, ...settings },
  });
}

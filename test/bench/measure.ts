import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Resource } from '../../lib/api/kubernetes/object';
import type { Query } from '../support/api';
import { type AuditEntry, auditLog, auditMark, requestKind, writesAmong } from '../support/audit';
import { eventually } from '../support/eventually';
import { mirror } from '../support/mirror';
import type { Bench } from './scenario';

export const PATIENCE_MS = 900_000;

export interface Goal {
  readonly kind: Resource;
  readonly query: Query;
  /** How many objects must be `done` at the same time. */
  readonly count: number;
  readonly done: (object: any) => boolean;
}

/** The seconds from the start of `action` until a watch has seen the goal reached. */
export async function secondsUntil({ kind, query, count, done }: Goal, action: () => Promise<unknown>) {
  const finished = new Set<string>();
  let started: number | undefined;
  let ended: number | undefined;
  const watch = await mirror(kind, query, (object, gone) => {
    if (!gone && done(object)) finished.add(object.metadata.uid);
    else finished.delete(object.metadata.uid);
    if (started && finished.size >= count) ended ??= performance.now();
  });
  try {
    started = performance.now();
    await action();
    const reached = () => {
      if (!ended) throw new Error(`Only ${finished.size} of ${count} ${kind.plural} got there`);
      return (ended - started!) / 1000;
    };
    return await eventually(reached, { timeoutMs: PATIENCE_MS });
  } finally {
    watch.stop();
  }
}

/** Calls `work` with each index below `count`, `width` at a time. */
export async function inParallel(count: number, width: number, work: (index: number) => Promise<unknown>) {
  let next = 0;
  const worker = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, worker));
}

/** Waits until nobody has written anything but leases for a while, so that one phase does not pay for another. */
export async function untilQuiet(forMs = 2_000) {
  const deadline = Date.now() + 120_000;
  for (;;) {
    const since = auditMark();
    await sleep(forMs);
    const writes = writesAmong(auditLog({ since }));
    if (writes.length === 0) return;
    if (Date.now() > deadline)
      throw new Error(`The cluster never came to rest: ${[...new Set(writes.map(requestKind))]}`);
  }
}

/** CPU time of all a process's threads, from the scheduler's count in nanoseconds. */
export function cpuSeconds(pid: number | undefined) {
  const nanoseconds = readdirSync(`/proc/${pid}/task`).map((task) => {
    try {
      return parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'));
    } catch {
      // The thread has just ended.
      return 0;
    }
  });
  return nanoseconds.reduce((sum, value) => sum + value) / 1e9;
}

function memoryMiB(pid: number | undefined, field: string) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Math.round(Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)![1]) / 1024);
}

export const peakMemoryMiB = (pid: number | undefined) => memoryMiB(pid, 'VmHWM');
export const residentMiB = (pid: number | undefined) => memoryMiB(pid, 'VmRSS');

const PROCESSES = {
  'API server': 'kube-apiserver',
  etcd: 'etcd --data-dir',
  scheduler: 'kube-scheduler',
  'controller manager': 'kube-controller-manager',
  'stand-in kubelet': 'stand-ins/main',
  'workload manager': 'workload-manager.js',
  'game manager': 'game-manager.js',
};

/** Returns the function that tells each process's CPU seconds since now. The cluster's PID namespace holds no others. */
export function cpuMeter() {
  const running = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const commandOf = (pid: string) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  const pids = Object.entries(PROCESSES).map(
    ([name, text]) => [name, Number(running.find((pid) => commandOf(pid).includes(text)))] as const,
  );
  const read = () =>
    [...pids, ['benchmark', process.pid] as const].map(([name, pid]) => [name, cpuSeconds(pid)] as const);
  const before = new Map(read());
  return () => new Map(read().map(([name, seconds]) => [name, seconds - before.get(name)!]));
}

/** Reports a `cpuMeter`'s reading for each of the scenario's objects, in all and then by process. */
export function reportCpu({ size, report }: Bench, each: string, spent: Map<string, number>) {
  const perOne = (seconds: number) => (1000 * seconds) / size;
  report({ name: `CPU time per ${each}`, value: perOne([...spent.values()].reduce((a, b) => a + b)), unit: 'ms' });
  for (const [name, seconds] of spent) report({ name: `  ${name}, per ${each}`, value: perOne(seconds), unit: 'ms' });
}

/** Reports writes divided by `per`, in all and then by kind of request. Refused writes count too. */
export function reportWrites(
  bench: Bench,
  name: string,
  writes: AuditEntry[],
  { per = bench.size, atMost }: { per?: number; atMost?: number } = {},
) {
  bench.report({ name, value: writes.length / per, atMost });
  const counts = new Map<string, number>();
  for (const write of writes) {
    const code = write.responseStatus?.code ?? 0;
    const kind = `${requestKind(write)}${code >= 400 ? `, refused with ${code}` : ''}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  for (const [kind, count] of [...counts].sort((a, b) => b[1] - a[1])) {
    bench.report({ name: `  ${kind}`, value: count / per });
  }
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

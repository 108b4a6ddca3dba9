import type { Pod } from 'kubernetes-types/core/v1';
import type { Stored } from '../../api/kubernetes/object';
import { containerStatusOf } from '../../api/kubernetes/pods';
import type { ProbeTarget } from './attempt';
import type { RunCommand } from './commands';
import type { ProbeContext } from './context';

/** One instance of a container, as its pod's status shows it. */
export interface ContainerInstance {
  readonly containerID: string;
  readonly startedMs: number;
  readonly running: boolean;
}

export interface CheckTiming {
  readonly containerName: string;
  readonly initialDelayMs: number;
  readonly periodMs: number;
}

/** Undefined until the container has started for the first time. */
export function instanceOf(pod: Pod, containerName: string): ContainerInstance | undefined {
  const { containerID, state, lastState } = containerStatusOf(pod, containerName) ?? {};
  const startedAt = (state?.running ?? state?.terminated ?? lastState?.terminated)?.startedAt;
  if (!containerID || !startedAt) return undefined;
  return { containerID, startedMs: Date.parse(startedAt), running: state?.running !== undefined };
}

/** Checks one container on its own timer, so that a slow check delays no other. Runs of one check never overlap. */
export abstract class PeriodicCheck {
  protected instance: ContainerInstance | undefined;
  private timing: CheckTiming | undefined;
  private runCommand: RunCommand | undefined;
  private lastRunMs = -Infinity;
  private checking = false;
  /** Incremented when the result of a run in progress must be discarded. */
  private epoch = 0;
  private cancel = (): void => {};

  constructor(
    protected readonly context: ProbeContext,
    protected pod: Stored<Pod>,
    /** Called when there is something new to write. */
    protected readonly changed: () => void,
  ) {}

  /** Runs the check once and never rejects. Returns a function that applies the result, unless the run is outdated. */
  protected abstract check(target: ProbeTarget, instance: ContainerInstance): Promise<() => void>;

  stop(): void {
    this.timing = undefined;
    this.epoch++;
    this.cancel();
  }

  /**
   * Updates the pod and timing. Returns true if earlier results are invalid, because the container is new or `reset` is
   * set.
   */
  protected track(pod: Stored<Pod>, timing: CheckTiming, reset: boolean): boolean {
    const instance = instanceOf(pod, timing.containerName);
    const invalidated = this.timing !== undefined && (reset || instance?.containerID !== this.instance?.containerID);
    if (invalidated) [this.runCommand, this.lastRunMs, this.epoch] = [undefined, -Infinity, this.epoch + 1];
    [this.pod, this.timing, this.instance] = [pod, timing, instance];
    this.schedule();
    return invalidated;
  }

  /** Runs the check now, or as soon as the run in progress has ended. */
  protected runSoon(): void {
    this.lastRunMs = -Infinity;
    this.schedule();
  }

  /**
   * Adds jitter. A daemon that has just started would otherwise check all its containers at the same instant every
   * period.
   */
  protected stagger(periodMs: number): void {
    this.lastRunMs = this.context.manager.clock.monotonic() - periodMs + Math.random() * Math.min(periodMs, 3000);
  }

  private schedule(): void {
    const { timing, instance } = this;
    const { clock } = this.context.manager;
    this.cancel();
    if (!timing || !instance || this.checking) return;
    const waitMs = Math.max(
      instance.startedMs + timing.initialDelayMs - clock.now(),
      this.lastRunMs + timing.periodMs - clock.monotonic(),
    );
    this.cancel = clock.after(waitMs, () => void this.run(timing, instance));
  }

  private async run({ containerName }: CheckTiming, instance: ContainerInstance): Promise<void> {
    const { pod, epoch } = this;
    const { manager, commandsIn } = this.context;
    this.runCommand ??= commandsIn(pod, containerName, instance.containerID);
    this.lastRunMs = manager.clock.monotonic();
    // Do not probe while standing down for OpenKruise's daemon: it runs the same probe, which may have side effects.
    if (!manager.leading) return this.schedule();
    this.checking = true;
    const apply = await this.check({ pod, run: this.runCommand }, instance);
    this.checking = false;
    if (epoch === this.epoch) apply();
    this.schedule();
  }
}

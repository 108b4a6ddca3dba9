import type { Pod } from 'kubernetes-types/core/v1';
import { containerStatusOf } from '../../api/kubernetes/pods';
import type { Stored } from '../../api/kubernetes/object';
import type { NodeContext } from '../context';
import type { ProbeTarget } from './attempt';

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

/** Visits one container on a timer of its own, so that no slow visit delays another's. Visits never overlap. */
export abstract class PeriodicCheck {
  protected instance: ContainerInstance | undefined;
  private rounds: CheckTiming | undefined;
  private runtimeId: string | undefined;
  private lastVisitMs = -Infinity;
  private visiting = false;
  /** Raised when what a visit under way will find no longer counts. */
  private epoch = 0;
  private cancel = (): void => {};

  constructor(
    protected readonly context: NodeContext,
    protected pod: Stored<Pod>,
    /** Called when there is something new to write. */
    protected readonly changed: () => void,
  ) {}

  /** Gives what to do with the finding, which is done only if it still counts. Never rejects. */
  protected abstract visit(subject: ProbeTarget, instance: ContainerInstance): Promise<() => void>;

  stop(): void {
    this.rounds = undefined;
    this.epoch++;
    this.cancel();
  }

  /** Takes in the pod as it is now. True when earlier findings are void, as the container is new or `afresh` is set. */
  protected track(pod: Stored<Pod>, rounds: CheckTiming, afresh: boolean): boolean {
    const instance = instanceOf(pod, rounds.containerName);
    const voided = this.rounds !== undefined && (afresh || instance?.containerID !== this.instance?.containerID);
    if (voided) [this.runtimeId, this.lastVisitMs, this.epoch] = [undefined, -Infinity, this.epoch + 1];
    [this.pod, this.rounds, this.instance] = [pod, rounds, instance];
    this.schedule();
    return voided;
  }

  /** Visits now, or as soon as the visit that is under way has ended. */
  protected hurry(): void {
    this.lastVisitMs = -Infinity;
    this.schedule();
  }

  /** A daemon that has just started would otherwise visit all its containers in the same instant, for ever. */
  protected stagger(periodMs: number): void {
    this.lastVisitMs = this.context.manager.clock.monotonic() - periodMs + Math.random() * Math.min(periodMs, 3000);
  }

  private schedule(): void {
    const { rounds, instance } = this;
    const { clock } = this.context.manager;
    this.cancel();
    if (!rounds || !instance || this.visiting) return;
    const waitMs = Math.max(
      instance.startedMs + rounds.initialDelayMs - clock.now(),
      this.lastVisitMs + rounds.periodMs - clock.monotonic(),
    );
    this.cancel = clock.after(waitMs, () => void this.round(rounds, instance));
  }

  private async round({ containerName }: CheckTiming, instance: ContainerInstance): Promise<void> {
    const {
      pod,
      epoch,
      context: { runtime, manager },
    } = this;
    const runtimeId = async (): Promise<string> => {
      const id = this.runtimeId ?? (await runtime.containerOf(pod, containerName, instance.containerID)).id;
      if (epoch === this.epoch) this.runtimeId = id;
      return id;
    };
    this.lastVisitMs = manager.clock.monotonic();
    // A probe may have side effects, and the daemon that this one stands down for runs it too.
    if (!manager.leading) return this.schedule();
    this.visiting = true;
    const conclude = await this.visit({ pod, runtime, runtimeId }, instance);
    this.visiting = false;
    if (epoch === this.epoch) conclude();
    this.schedule();
  }
}

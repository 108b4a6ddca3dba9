import type { Pod } from 'kubernetes-types/core/v1';
import { findCondition } from '../../api/kubernetes/conditions';
import type { Stored } from '../../api/kubernetes/object';
import { Pods } from '../../api/kubernetes/resources';
import { verdictReasonOn } from '../../api/probes/annotations';
import type { ListedProbe } from '../../api/probes/node-pod-probe';
import { messageOf } from '../../runtime/log';
import { sameJson } from '../../support/equality';
import { attemptProbe, type ProbeTarget } from './attempt';
import type { ProbeContext } from './context';
import { type ContainerInstance, instanceOf, PeriodicCheck } from './periodic-check';
import { type ProbeReport, verdictIn } from './pod-patch';
import { StartFailures } from './start-failures';
import { noVerdict, type ProbeVerdict, type VerdictState, withResult } from './verdict';

/** Runs one probe of one pod. */
export class Prober extends PeriodicCheck implements ProbeReport {
  readonly startFailures = new StartFailures(this.changed);
  private state: VerdictState;

  constructor(
    context: ProbeContext,
    pod: Stored<Pod>,
    changed: () => void,
    public listed: ListedProbe,
  ) {
    super(context, pod, changed);
    this.state = noVerdict(context.manager.clock.now());
  }

  get verdict(): ProbeVerdict {
    return this.state.verdict;
  }

  /**
   * Restores the previous daemon's verdict if it is about this container. Reaching the same verdict again would look
   * like a change, and would run its actions again.
   */
  resume(reported: ProbeVerdict | undefined): void {
    const { containerName, probe, shardkit } = this.listed;
    const condition = findCondition(this.pod.status?.conditions, shardkit?.podConditionType ?? '');
    const verdict = condition ? verdictIn(condition) : reported;
    const startedMs = instanceOf(this.pod, containerName)?.startedMs ?? Infinity;
    if (verdict && Date.parse(verdict.lastProbeTime ?? '') >= startedMs) this.state = { verdict, streak: 0 };
    this.stagger((probe.periodSeconds || 1) * 1000);
  }

  update(pod: Stored<Pod>, listed: ListedProbe): void {
    const handlerOf = ({ probe: { exec, httpGet, tcpSocket } }: ListedProbe): unknown => [exec, httpGet, tcpSocket];
    const { containerName, probe } = listed;
    const timing = {
      containerName,
      initialDelayMs: (probe.initialDelaySeconds || 1) * 1000,
      periodMs: (probe.periodSeconds || 1) * 1000,
    };
    const invalidated = this.track(pod, timing, !sameJson(handlerOf(listed), handlerOf(this.listed)));
    this.listed = listed;
    if (!invalidated) return;
    this.state = noVerdict(this.context.manager.clock.now());
    this.startFailures.clear();
  }

  protected async check(target: ProbeTarget, { running }: ContainerInstance): Promise<() => void> {
    const { events, manager } = this.context;
    const { name, containerName, probe } = this.listed;
    const attempt = { probe, startedMs: manager.clock.now(), reason: verdictReasonOn(target.pod) };
    try {
      const stopped = { succeeded: false, message: `Container(${containerName}) is Non-running` };
      const result = running ? await attemptProbe(probe, target) : stopped;
      return () => {
        const before = this.verdict;
        this.state = withResult(this.state, result, attempt);
        this.startFailures.clear();
        if (this.verdict !== before) this.changed();
        const { state, message = '' } = this.verdict;
        if (state !== before.state) events.normal(Pods, this.pod, `KruiseProbe${state}`, `${name}: ${message}`.trim());
      };
    } catch (error) {
      return () => {
        if (!this.startFailures.failed(error)) return;
        events.warning(Pods, this.pod, 'ProbeCannotRun', `${name}: ${messageOf(error)}`);
      };
    }
  }
}

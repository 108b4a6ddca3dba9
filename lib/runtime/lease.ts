import type { Lease, LeaseSpec } from 'kubernetes-types/coordination/v1';
import type { Ref, Stored } from '../api/kubernetes/object';
import { Leases } from '../api/kubernetes/resources';
import type { Clock } from './clock';
import type { Kube } from './kube/client';
import { hasCode } from './kube/error';
import type { Logger } from './log';

export interface LeaseTiming {
  /** How long others wait, from when they last saw the lease change, before they take it. */
  readonly durationMs: number;
  /** How long the leader may write after it sent its last successful renewal. Less than the duration. */
  readonly renewDeadlineMs: number;
  readonly retryMs: number;
}

export interface ElectionOptions {
  readonly lease: Ref;
  /** Unique to this run of this process. */
  readonly identity: string;
  readonly timing: LeaseTiming;
  readonly kube: Pick<Kube, 'get' | 'create' | 'replace'>;
  readonly log: Logger;
  readonly clock: Clock;
}

/** Leader election on a Lease. No replica ever compares another's timestamps with its own clock. */
export class LeaderElection {
  private held: Stored<Lease> | undefined;
  private renewedAt = { monotonic: -Infinity, wall: -Infinity };
  private seen = { version: '', at: -Infinity };

  constructor(private readonly options: ElectionOptions) {}

  /**
   * Whether no other replica can have taken over. It reads the clocks instead of using a timer, so it is correct as soon
   * as a frozen process resumes. It reads both clocks, because the monotonic one stops while a machine is suspended.
   */
  get leading(): boolean {
    const { clock, timing } = this.options;
    const sinceMs = Math.max(clock.monotonic() - this.renewedAt.monotonic, clock.now() - this.renewedAt.wall);
    return this.held !== undefined && sinceMs < timing.renewDeadlineMs;
  }

  /** Resolves true once the lease is ours, or false when aborted. */
  async acquire(signal: AbortSignal): Promise<boolean> {
    const { clock, timing, log } = this.options;
    while (!signal.aborted) {
      try {
        if (await this.tryAcquire()) return true;
      } catch (error) {
        if (!hasCode(error, 409)) log.warn('Cannot read or take the lease', { error });
      }
      await clock.sleep(timing.retryMs * (1 - Math.random() / 5), signal);
    }
    return false;
  }

  /** Renews the lease until it is lost or the signal aborts. */
  async renewUntilLost(signal: AbortSignal): Promise<'lost' | 'aborted'> {
    const { clock, timing, log } = this.options;
    for (;;) {
      await clock.sleep(timing.retryMs, signal);
      if (signal.aborted) return 'aborted';
      try {
        await this.writeAsHolder(() => ({ renewTime: this.timestamp() }));
      } catch (error) {
        log.warn('Cannot renew the lease', { error });
        if (!this.leading) this.held = undefined;
      }
      if (!this.held) return 'lost';
    }
  }

  /** Lets a standby take over at once. Call it only when nothing writes any more. */
  async release(): Promise<void> {
    try {
      await this.writeAsHolder(() => ({ holderIdentity: '', leaseDurationSeconds: 1, renewTime: this.timestamp() }));
    } catch (error) {
      this.options.log.warn('Cannot release the lease', { error });
    }
    this.held = undefined;
  }

  private async tryAcquire(): Promise<boolean> {
    const { kube, lease, identity, clock, timing } = this.options;
    const current = await kube.get(Leases, lease);
    const version = current?.metadata.resourceVersion ?? '';
    const { holderIdentity, leaseDurationSeconds = 0, leaseTransitions = -1 } = current?.spec ?? {};
    // If someone deleted the lease, its holder keeps writing until its next renewal.
    const waitMs = current ? (holderIdentity ? leaseDurationSeconds * 1000 : 0) : timing.durationMs;
    if (version !== this.seen.version) this.seen = { version, at: clock.monotonic() };
    if (holderIdentity !== identity && clock.monotonic() - this.seen.at < waitMs) return false;

    const spec = {
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(timing.durationMs / 1000),
      acquireTime: this.timestamp(),
      renewTime: this.timestamp(),
      leaseTransitions: leaseTransitions + 1,
    };
    await this.write(current, spec);
    return true;
  }

  private async writeAsHolder(changes: () => LeaseSpec): Promise<void> {
    const { kube, lease, identity } = this.options;
    if (!this.held) return;
    const spec = { ...this.held.spec, ...changes() };
    try {
      await this.write(this.held, spec);
    } catch (error) {
      if (!hasCode(error, 404, 409)) throw error;
      // Another replica took the lease, someone edited or deleted it, or the response to our last renewal was lost.
      const current = await kube.get(Leases, lease);
      if (current ? current.spec?.holderIdentity === identity : this.leading) await this.write(current, spec);
      else this.held = undefined;
    }
  }

  private async write(current: Stored<Lease> | undefined, spec: LeaseSpec): Promise<void> {
    const { kube, lease, clock } = this.options;
    const sentAt = { monotonic: clock.monotonic(), wall: clock.now() };
    this.held = await (current
      ? kube.replace(Leases, { ...current, spec })
      : kube.create(Leases, { metadata: lease, spec }));
    this.renewedAt = sentAt;
  }

  /** A MicroTime must have six digits after the point. */
  private timestamp(): string {
    return new Date(this.options.clock.now()).toISOString().replace('Z', '000Z');
  }
}

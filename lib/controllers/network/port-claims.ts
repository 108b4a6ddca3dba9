import { keyOf, refOf, type Stored } from '../../api/kubernetes/object';
import { type PortClaim, PortClaims } from '../../api/network/port-claim';
import { type AssignedPort, portKey, type PortOccupancy, sameAssignedPort } from '../../network/allocator';
import type { ExistingObject } from '../../network/objects';
import { portClaimFor, portsInUse } from '../../network/port-claims';
import type { Index } from '../../runtime/cache/key-index';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';
import { type ClusterView, serverKeyOf } from './cluster-view';

/** For this long after its release, a port is allocated only if no other port is free. */
const PORT_REUSE_DELAY_MS = 5 * 60_000;

export function holderOf({ spec: { namespace, server } }: PortClaim): string {
  return keyOf({ namespace, name: server });
}

/** Tracks which server has which load-balancer port. It caches the PortClaims, which are the source of truth. */
export class PortClaimIndex {
  readonly claims: Cache<Stored<PortClaim>>;
  private readonly byHolder: Index<Stored<PortClaim>>;
  private readonly byPort: Index<Stored<PortClaim>>;
  private readonly listeners: readonly Index<ExistingObject>[];
  /** Port claims that are being created, so that concurrent workers do not all pick the lowest free port. */
  private readonly claiming = new Map<string, string>();
  /** When each port was released, oldest first. */
  private readonly freedAt = new Map<string, number>();

  constructor(
    private readonly manager: Manager,
    { watched }: ClusterView,
  ) {
    this.claims = manager.watch(PortClaims);
    this.byHolder = this.claims.index(holderOf);
    this.byPort = this.claims.index(({ spec }) => portKey(spec));
    this.listeners = watched.filter(({ byServer }) => byServer).map(({ cache }) => cache.index(portsInUse));
    this.claims.onChange((now, before) => {
      if (!now && before) this.noteFreed(portKey(before.spec));
    });
  }

  claimedBy(server: string): AssignedPort[] {
    return this.byHolder.get(server).map(({ spec: { balancer, port, slot } }) => ({ balancer, port, slot }));
  }

  occupancyFor(server: string): PortOccupancy {
    const holder = (key: string): string | undefined => this.byPort.get(key).map(holderOf)[0] ?? this.claiming.get(key);
    const isForeign = (object: ExistingObject): boolean => (serverKeyOf(object) ?? keyOf(object.metadata)) !== server;
    const at =
      (test: (key: string) => boolean) =>
      (balancer: string, port: number): boolean =>
        test(portKey({ balancer, port }));
    return {
      isTaken: at(
        (key) =>
          this.claiming.has(key) || this.byPort.count(key) > 0 || this.listeners.some((index) => index.count(key) > 0),
      ),
      isClaimedByOther: at((key) => (holder(key) ?? server) !== server),
      isUsedByOther: at((key) => this.listeners.some((index) => index.get(key).some(isForeign))),
      wasJustFreed: at(
        (key) => this.manager.clock.monotonic() - (this.freedAt.get(key) ?? -Infinity) < PORT_REUSE_DELAY_MS,
      ),
    };
  }

  /**
   * Creates the port claims. Call it with no `await` after the plan that chose the ports, or another worker may choose
   * them too. Fails with 409 if a port is already claimed.
   */
  async claim(server: string, assignedPorts: readonly AssignedPort[]): Promise<void> {
    for (const assigned of assignedPorts) this.claiming.set(portKey(assigned), server);
    try {
      for (const assigned of assignedPorts)
        await this.manager.kube.create(PortClaims, portClaimFor(refOf(server), assigned));
    } finally {
      for (const assigned of assignedPorts) this.claiming.delete(portKey(assigned));
    }
  }

  async release(server: string, assignedPorts: readonly AssignedPort[]): Promise<void> {
    for (const { metadata, spec } of this.byHolder.get(server)) {
      if (!assignedPorts.some((assigned) => sameAssignedPort(assigned, spec))) continue;
      await this.manager.kube.delete(PortClaims, metadata, { uid: metadata.uid });
    }
  }

  private noteFreed(key: string): void {
    const now = this.manager.clock.monotonic();
    this.freedAt.delete(key);
    this.freedAt.set(key, now);
    for (const [oldest, at] of this.freedAt) {
      if (now - at < PORT_REUSE_DELAY_MS) break;
      this.freedAt.delete(oldest);
    }
  }
}

import type { TokenReview, UserInfo } from 'kubernetes-types/authentication/v1';
import type { SubjectAccessReview } from 'kubernetes-types/authorization/v1';
import { AllocationError, ALLOCATOR } from '../../api/allocation';
import { GameServerSets } from '../../api/game-server-set';
import { AccessReviews, TokenReviews } from '../../api/kubernetes/resources';
import type { Clock } from '../../runtime/clock';
import type { Kube } from '../../runtime/kube/client';
import { BoundedMap } from '../../support/bounded-map';

/** A revoked permission still works for this long. */
const ALLOWED_TTL_MS = 10_000;
/** A new permission takes up to this long to work. */
const DENIED_TTL_MS = 1000;
const MAX_CACHED_REVIEWS = 1000;

/** Delegates authentication and authorisation to the API server, with TokenReviews and SubjectAccessReviews. */
export class AllocationAuthorizer {
  private readonly users: ReviewCache<UserInfo | undefined>;
  private readonly permissions: ReviewCache<boolean>;

  constructor(
    private readonly kube: Kube,
    clock: Clock,
  ) {
    this.users = new ReviewCache(clock);
    this.permissions = new ReviewCache(clock);
  }

  async authenticate(token: string | undefined): Promise<UserInfo> {
    if (!token)
      throw new AllocationError('Unauthenticated', 'send a service account token as "Authorization: Bearer TOKEN"');
    const user = await this.users.get(token, async () => {
      const { status } = await this.kube.create<TokenReview>(TokenReviews, { spec: { token } });
      return status?.authenticated ? status.user : undefined;
    });
    if (!user) throw new AllocationError('Unauthenticated', 'the cluster does not accept this token');
    return user;
  }

  /** Without a set, the caller needs the permission for the whole namespace. */
  async authorise(user: UserInfo, namespace: string, set: string | undefined): Promise<void> {
    const { group, plural: resource } = GameServerSets;
    const { subresource } = ALLOCATOR;
    const resourceAttributes = { verb: 'create', group, resource, subresource, namespace, name: set };
    const spec = { user: user.username, uid: user.uid, groups: user.groups, extra: user.extra, resourceAttributes };
    const allowed = await this.permissions.get(JSON.stringify(spec), async () => {
      const { status } = await this.kube.create<SubjectAccessReview>(AccessReviews, { spec });
      return status?.allowed ?? false;
    });
    if (allowed) return;
    const what = set === undefined ? 'every set' : `set ${set}`;
    const remedy = `grant it create on ${resource}/${subresource}, as set.grantAllocate(subject) does`;
    throw new AllocationError('Forbidden', `${user.username} may not allocate from ${what} in ${namespace}; ${remedy}`);
  }
}

/** Caches the results of reviews for a short time. Concurrent requests for the same key share one review. */
class ReviewCache<T> {
  private readonly entries = new BoundedMap<{ result: Promise<T>; expiresAtMs: number }>(MAX_CACHED_REVIEWS);

  constructor(private readonly clock: Clock) {}

  get(key: string, review: () => Promise<T>): Promise<T> {
    const nowMs = this.clock.monotonic();
    const cached = this.entries.get(key);
    if (cached && nowMs < cached.expiresAtMs) return cached.result;
    const entry = { result: review(), expiresAtMs: nowMs + ALLOWED_TTL_MS };
    entry.result.then(
      (result) => {
        if (!result) entry.expiresAtMs = nowMs + DENIED_TTL_MS;
      },
      () => {
        entry.expiresAtMs = 0;
      },
    );
    this.entries.set(key, entry);
    return entry.result;
  }
}

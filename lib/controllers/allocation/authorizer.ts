import type { TokenReview, UserInfo } from 'kubernetes-types/authentication/v1';
import type { SubjectAccessReview } from 'kubernetes-types/authorization/v1';
import { AllocationError, ALLOCATOR } from '../../api/allocation';
import { GameServerSets } from '../../api/game-server-set';
import { AccessReviews, TokenReviews } from '../../api/kubernetes/resources';
import type { Clock } from '../../runtime/clock';
import type { Kube } from '../../runtime/kube/client';
import { ReviewCache } from '../../runtime/kube/review-cache';

/** A revoked permission still works for this long. */
const ALLOWED_TTL_MS = 10_000;
const MAX_CACHED_REVIEWS = 1000;

/** Delegates authentication and authorisation to the API server, with TokenReviews and SubjectAccessReviews. */
export class AllocationAuthorizer {
  private readonly users: ReviewCache<UserInfo | undefined>;
  private readonly permissions: ReviewCache<boolean>;

  constructor(
    private readonly kube: Kube,
    clock: Clock,
  ) {
    this.users = new ReviewCache(clock, ALLOWED_TTL_MS, MAX_CACHED_REVIEWS);
    this.permissions = new ReviewCache(clock, ALLOWED_TTL_MS, MAX_CACHED_REVIEWS);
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

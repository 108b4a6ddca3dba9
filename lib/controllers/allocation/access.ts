import type { TokenReview, UserInfo } from 'kubernetes-types/authentication/v1';
import type { SubjectAccessReview } from 'kubernetes-types/authorization/v1';
import { AllocationError, ALLOCATOR } from '../../api/allocation';
import { AccessReviews, TokenReviews } from '../../api/kubernetes/resources';
import { GameServerSets } from '../../api/game-server-set/schema';
import type { Clock } from '../../runtime/clock';
import type { Kube } from '../../runtime/kube/client';

/** A withdrawn right lasts this much longer, and a new one takes this long to count. */
const YES_MS = 10_000;
const NO_MS = 1000;
const MOST_REMEMBERED = 1000;

/** Leaves it to the API server to say who a caller is and what it may do. */
export class Access {
  private readonly users: Answers<UserInfo | undefined>;
  private readonly rights: Answers<boolean>;

  constructor(
    private readonly kube: Kube,
    clock: Clock,
  ) {
    this.users = new Answers(clock);
    this.rights = new Answers(clock);
  }

  async authenticate(authorization: string | undefined): Promise<UserInfo> {
    const token = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (!token)
      throw new AllocationError('Unauthenticated', 'send a service account token as "Authorization: Bearer TOKEN"');
    const user = await this.users.to(token, async () => {
      const { status } = await this.kube.create<TokenReview>(TokenReviews, { spec: { token } });
      return status?.authenticated ? status.user : undefined;
    });
    if (!user) throw new AllocationError('Unauthenticated', 'the cluster does not accept this token');
    return user;
  }

  /** With no set, the caller needs the right for the whole namespace. */
  async authorise(user: UserInfo, namespace: string, set: string | undefined): Promise<void> {
    const { group, plural: resource } = GameServerSets;
    const { subresource } = ALLOCATOR;
    const resourceAttributes = { verb: 'create', group, resource, subresource, namespace, name: set };
    const spec = { user: user.username, uid: user.uid, groups: user.groups, extra: user.extra, resourceAttributes };
    const allowed = await this.rights.to(JSON.stringify(spec), async () => {
      const { status } = await this.kube.create<SubjectAccessReview>(AccessReviews, { spec });
      return status?.allowed ?? false;
    });
    if (allowed) return;
    const what = set === undefined ? 'every set' : `set ${set}`;
    const remedy = `grant it create on ${resource}/${subresource}, as set.grantAllocate(subject) does`;
    throw new AllocationError('Forbidden', `${user.username} may not allocate from ${what} in ${namespace}; ${remedy}`);
  }
}

/** Remembers answers for a while. Callers that ask together share one. */
class Answers<T> {
  private readonly known = new Map<string, { answer: Promise<T>; untilMs: number }>();

  constructor(private readonly clock: Clock) {}

  to(question: string, ask: () => Promise<T>): Promise<T> {
    const nowMs = this.clock.monotonic();
    const earlier = this.known.get(question);
    if (earlier && nowMs < earlier.untilMs) return earlier.answer;
    const entry = { answer: ask(), untilMs: nowMs + YES_MS };
    entry.answer.then(
      (answer) => (entry.untilMs = nowMs + (answer ? YES_MS : NO_MS)),
      () => (entry.untilMs = 0),
    );
    this.known.delete(question);
    if (this.known.size >= MOST_REMEMBERED) this.known.delete(this.known.keys().next().value as string);
    this.known.set(question, entry);
    return entry.answer;
  }
}

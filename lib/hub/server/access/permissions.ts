import { EVERY, type Grant, HUB_ROLES, type HubRole } from '../../../api/hub/config';

export type Subject =
  | { readonly kind: 'user'; readonly name: string; readonly groups: readonly string[] }
  | { readonly kind: 'token'; readonly name: string };

export type Scope = Pick<Grant, 'role' | 'clusters' | 'namespaces'>;

const covers = (names: readonly string[], name: string): boolean => names.includes(name) || names.includes(EVERY);

/** What one caller may do. With no scope, that is nothing. */
export class Permissions {
  /** The same for callers who see the same objects. */
  readonly sight: string;

  constructor(readonly scopes: readonly Scope[]) {
    this.sight = JSON.stringify(scopes.map(({ clusters, namespaces }) => [clusters, namespaces]));
  }

  static of(subject: Subject, grants: readonly Grant[]): Permissions {
    const given = ({ users = [], groups = [], tokens = [] }: Grant): boolean =>
      subject.kind === 'token'
        ? tokens.includes(subject.name)
        : users.includes(subject.name) || subject.groups.some((group) => groups.includes(group));
    return new Permissions(
      grants.filter(given).map(({ role, clusters, namespaces }) => ({ role, clusters, namespaces })),
    );
  }

  allows(role: HubRole, cluster: string, namespace: string): boolean {
    const needed = HUB_ROLES.indexOf(role);
    return this.scopes.some(
      (scope) =>
        HUB_ROLES.indexOf(scope.role) >= needed &&
        covers(scope.clusters, cluster) &&
        covers(scope.namespaces, namespace),
    );
  }

  /** Whether it holds the role anywhere. */
  holds(role: HubRole): boolean {
    return this.scopes.some((scope) => HUB_ROLES.indexOf(scope.role) >= HUB_ROLES.indexOf(role));
  }

  /** Whether any of its namespaces is in sight. */
  seesCluster(cluster: string): boolean {
    return this.scopes.some((scope) => covers(scope.clusters, cluster));
  }
}

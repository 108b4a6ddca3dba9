import type { Changes } from '../../protocol';
import type { GameSet, Server, Template } from '../contract';
import { LIMITS } from '../limits';

export interface Items {
  sets: GameSet;
  servers: Server;
  templates: Template;
}
export type Kind = keyof Items;
export const ITEM_KINDS = ['sets', 'servers', 'templates'] as const satisfies Kind[];

/** One version of an object. It never changes, so that lists and watches can share it. */
export interface Row<K extends Kind = Kind> {
  readonly kind: K;
  readonly item: Items[K];
  /** Unique, and in the default order when compared as text. */
  readonly place: string;
  readonly bytes: number;
}

export interface Change {
  readonly before?: Row | undefined;
  readonly after?: Row | undefined;
}

export function isOf<K extends Kind>(kind: K, row: Row | undefined): row is Row<K> {
  return row?.kind === kind;
}

/** Puts `arena-2` before `arena-10`. */
export function nameOrder(item: Items[Kind]): string {
  return 'id' in item ? `${item.set} ${String(item.id).padStart(16, '0')} ${item.name}` : item.name;
}

/** All that one agent has reported. */
export class Inventory {
  readonly rows = new Map<string, Row>();
  private bytes = 0;

  constructor(private readonly cluster: string) {}

  get overLimit(): boolean {
    return this.rows.size > LIMITS.objectsPerCluster || this.bytes > LIMITS.bytesPerCluster;
  }

  get<K extends Kind>(kind: K, namespace: string, name: string): Items[K] | undefined {
    return this.rows.get(`${kind}/${namespace}/${name}`)?.item as Items[K] | undefined;
  }

  apply(changes: Changes): Change[] {
    const { cluster } = this;
    const made: Change[] = [];
    for (const kind of ITEM_KINDS) {
      for (const key of changes[kind]?.gone ?? []) this.put(`${kind}/${key}`, undefined, made);
      for (const view of changes[kind]?.put ?? []) {
        const item = { cluster, ...view };
        const place = `${cluster} ${view.namespace} ${nameOrder(item)}`;
        this.put(
          `${kind}/${view.namespace}/${view.name}`,
          { kind, item, place, bytes: JSON.stringify(item).length },
          made,
        );
      }
    }
    return made;
  }

  /** Becomes the same as another. What is already the same is no change. */
  become(other: Inventory): Change[] {
    const made: Change[] = [];
    for (const key of this.rows.keys()) if (!other.rows.has(key)) this.put(key, undefined, made);
    for (const [key, row] of other.rows) this.put(key, row, made);
    return made;
  }

  private put(key: string, after: Row | undefined, made: Change[]): void {
    const before = this.rows.get(key);
    if (before?.bytes === after?.bytes && JSON.stringify(before?.item) === JSON.stringify(after?.item)) return;
    if (after) this.rows.set(key, after);
    else this.rows.delete(key);
    this.bytes += (after?.bytes ?? 0) - (before?.bytes ?? 0);
    made.push({ before, after });
  }
}

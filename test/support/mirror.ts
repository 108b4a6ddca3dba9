import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { keyOf, type Resource } from '../../lib/api/kubernetes/object';
import { api, open, pathOf, type Query } from './api';

export interface Mirror {
  /** By `namespace/name`. */
  readonly objects: ReadonlyMap<string, any>;
  /** Takes in the answer to a write, ahead of the watch. */
  remember(object: any): void;
  stop(): void;
}

/** Lists and then watches. `onChange` sees every version of every object, so no passing state escapes a test. */
export async function mirror(
  kind: Resource,
  { namespace, ...query }: Query = {},
  onChange: (object: any, gone: boolean) => void = () => {},
): Promise<Mirror> {
  const path = pathOf(kind, { namespace });
  const objects = new Map<string, any>();
  let resourceVersion: string | undefined;
  let response: IncomingMessage | undefined;
  let stopped = false;

  function remember(object: any) {
    const known = objects.get(keyOf(object.metadata));
    if (known && Number(known.metadata.resourceVersion) < Number(object.metadata.resourceVersion)) {
      objects.set(keyOf(object.metadata), object);
    }
  }

  function take(object: any, gone = false) {
    const key = keyOf(object.metadata);
    if (gone) objects.delete(key);
    else if (objects.has(key)) remember(object);
    else objects.set(key, object);
    onChange(object, gone);
  }

  async function list() {
    const { items, metadata } = await api.request('GET', path, { query });
    const present = new Set(items.map((item: any) => item.metadata.uid));
    for (const object of objects.values()) if (!present.has(object.metadata.uid)) take(object, true);
    for (const item of items) take(item);
    resourceVersion = metadata.resourceVersion;
  }

  async function watch() {
    response = await open('GET', path, { query: { ...query, watch: 'true', resourceVersion } });
    if (stopped) response.destroy();
    for await (const line of createInterface({ input: response })) {
      const { type, object } = JSON.parse(line);
      if (!object || type === 'ERROR') throw new Error(line);
      resourceVersion = object.metadata.resourceVersion;
      take(object, type === 'DELETED');
    }
  }

  async function follow() {
    while (!stopped) {
      try {
        if (!resourceVersion) await list();
        await watch();
      } catch (error) {
        if (stopped) return;
        console.error(`Watching ${path} failed, so it is listed again: ${error}`);
        resourceVersion = undefined;
        await sleep(500);
      }
    }
  }

  await list();
  void follow();
  return {
    objects,
    remember,
    stop() {
      stopped = true;
      response?.destroy();
    },
  };
}

import { eventually } from './eventually';
import type { HubClient } from './hub/client';

/** Calls to a hub's API about one namespace, with the token `admin`. The cluster is `eu` unless another is named. */
export function hubCalls(namespace: string, admin: () => HubClient) {
  const set = (name: string, cluster = 'eu') => `sets/${cluster}/${namespace}/${name}`;
  const server = (name: string, cluster = 'eu') => `servers/${cluster}/${namespace}/${name}`;
  const read = async (path: string) => (await admin().get(path)).body;
  const post = async (path: string, body: object = {}) => (await admin().post(path, body)).body;
  const waitFor = (path: string, expected: object, patience?: { timeoutMs: number }) =>
    eventually(async () => {
      const found = await read(path);
      expect(found).toMatchObject(expected);
      return found;
    }, patience);
  /** The sorted messages of the object's events that this token caused. */
  const eventMessages = async (path: string) =>
    (await read(`${path}/events`)).events
      .map(({ message }: any) => message)
      .filter((message: string) => message.startsWith('token:admin '))
      .map((message: string) => message.slice('token:admin '.length))
      .sort();

  return { set, server, read, post, waitFor, eventMessages };
}

import type { VNode } from 'preact';
import { firstFew } from '../../../support/wording';
import type { ApiError, BulkResult, ObjectAddress } from '../../server/contract';
import { Notice } from '../components/messages';
import { errorOf, RequestError } from '../data/api';
import { keyOf, type ServerRow } from '../model/fleet';
import { counted, formatNumber } from '../model/format';

/** This many servers fit in the hub's body limit, even with the longest names. */
const MAX_SERVERS_PER_REQUEST = 500;
const MAX_ERRORS_SHOWN = 5;

export const describeServers = (servers: readonly ServerRow[]): string =>
  servers.length === 1 ? servers[0]!.name : counted(servers.length, 'server');

function Errors({ failed, done }: { failed: readonly (readonly [ServerRow, ApiError])[]; done: string }): VNode {
  const groups = new Map<string, { names: string[]; message: string }>();
  for (const [{ name, cluster }, { code, message }] of failed) {
    const key = `${cluster} ${code}`;
    if (!groups.has(key)) groups.set(key, { names: [], message });
    groups.get(key)!.names.push(name);
  }
  return (
    <Notice tone="bad" title={`${done}, and ${formatNumber(failed.length)} failed`} role="alert">
      {[...groups.values()].slice(0, MAX_ERRORS_SHOWN).map(({ names, message }) => (
        <p>
          <b>{firstFew(names)}:</b> {message}
        </p>
      ))}
    </Notice>
  );
}

/**
 * Sends a command for every server that is not yet in `done`, and describes the result. Because of `done`, confirming
 * after a warning does not kill a server twice.
 */
export async function runOnServers(
  verb: string,
  servers: readonly ServerRow[],
  done: Set<string>,
  send: (targets: (ObjectAddress & { uid: string })[]) => Promise<BulkResult>,
): Promise<string | VNode> {
  const open = servers.filter(({ key }) => !done.has(key));
  const errors = new Map<string, ApiError>();
  for (let start = 0; start < open.length; start += MAX_SERVERS_PER_REQUEST) {
    const batch = open.slice(start, start + MAX_SERVERS_PER_REQUEST);
    const results = await send(
      batch.map(({ cluster, namespace, name, uid }) => ({ cluster, namespace, name, uid })),
    ).then(
      ({ results }) => results,
      (thrown) => batch.map((server) => ({ ...server, error: errorOf(thrown) })),
    );
    for (const result of results) {
      if (result.error) errors.set(keyOf(result), result.error);
      else done.add(keyOf(result));
    }
  }
  const held = [...errors.values()].filter(({ code }) => code === 'NeedsConfirmation');
  if (held.length > 0) {
    const message = `${counted(done.size, 'other server')} needed no warning, and already changed`;
    const warnings = held.flatMap((error) => error.warnings ?? []);
    throw new RequestError({
      ...held[0]!,
      warnings: done.size ? [...warnings, { ...warnings[0]!, message }] : warnings,
    });
  }
  if (errors.size === 0) return `${verb} ${describeServers(servers)}`;
  if (servers.length === 1) throw new RequestError([...errors.values()][0]!);
  const failed = open.filter(({ key }) => errors.has(key)).map((server) => [server, errors.get(server.key)!] as const);
  return <Errors failed={failed} done={`${verb} ${counted(done.size, 'server')}`} />;
}

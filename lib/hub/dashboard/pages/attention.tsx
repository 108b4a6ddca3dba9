import type { VNode } from 'preact';
import type { ClusterItem, SetItem } from '../../server/contract';
import { Card } from '../components/layout';
import { Placeholder } from '../components/messages';
import { clusterLink, linkTo, serverLink, setLink } from '../data/location';
import type { ServerRow } from '../model/fleet';
import { counted, formatDateTime, toSentence } from '../model/format';

const MAX_SERVERS = 20;

interface AttentionProps {
  readonly stale: readonly ClusterItem[];
  readonly sets: readonly SetItem[];
  readonly servers: readonly ServerRow[];
  /** Empty for all clusters. */
  readonly cluster: string;
}

export function Attention({ stale, sets, servers, cluster }: AttentionProps): VNode {
  const troubles = [
    ...stale.map(({ name, staleSince = '' }) => ({
      name,
      what: 'cluster',
      href: clusterLink(name),
      text: `Stale since ${formatDateTime(staleSince)}`,
    })),
    ...sets.map((set) => ({ name: set.name, what: `set in ${set.cluster}`, href: setLink(set), text: set.message })),
    ...servers.slice(0, MAX_SERVERS).map((server) => ({
      name: server.name,
      what: `server in ${server.cluster}`,
      href: serverLink(server),
      text: server.problem ?? `its state is ${server.state}`,
    })),
  ];
  const all = (
    <a href={linkTo(['servers'], { cluster, status: 'trouble' })}>{counted(servers.length, 'server')} in trouble</a>
  );
  return (
    <Card title="Needs attention" aside={servers.length > 0 && all}>
      {troubles.length === 0 ? (
        <Placeholder icon="check" title="Nothing">
          <p>No set is stalled, and no server is in trouble.</p>
        </Placeholder>
      ) : (
        <ul class="entries brief">
          {troubles.map(({ name, what, href, text }) => (
            <li key={href}>
              <div>
                <a href={href}>{name}</a> <small>{what}</small>
                <p title={text}>{toSentence(text)}</p>
              </div>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

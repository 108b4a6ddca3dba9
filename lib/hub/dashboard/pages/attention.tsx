import type { VNode } from 'preact';
import type { Cluster, GameSet } from '../../server/contract';
import { clusterLink, linkTo, serverLink, setLink } from '../data/location';
import type { Row } from '../model/fleet';
import { counted, moment, sentence } from '../model/format';
import { Card } from '../parts/layout';
import { Placeholder } from '../parts/messages';

const MOST_SERVERS = 20;

interface AttentionProps {
  readonly stale: readonly Cluster[];
  readonly sets: readonly GameSet[];
  readonly servers: readonly Row[];
  /** Empty for all. */
  readonly cluster: string;
}

export function Attention({ stale, sets, servers, cluster }: AttentionProps): VNode {
  const troubles = [
    ...stale.map(({ name, staleSince = '' }) => ({
      name,
      what: 'cluster',
      href: clusterLink(name),
      text: `Stale since ${moment(staleSince)}`,
    })),
    ...sets.map((set) => ({ name: set.name, what: `set in ${set.cluster}`, href: setLink(set), text: set.message })),
    ...servers.slice(0, MOST_SERVERS).map((server) => ({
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
                <p title={text}>{sentence(text)}</p>
              </div>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

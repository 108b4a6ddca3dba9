import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Cluster, GameSet } from '../../server/contract';
import { AllocateAction } from '../actions/allocate';
import { linkTo, serverLink, setLink } from '../data/location';
import { useFleet } from '../data/watch';
import { type Fleet, keyOf, type Row } from '../model/fleet';
import { counted, figure, sentence } from '../model/format';
import { sharesOf, STANDINGS } from '../model/standing';
import { audience, markOf } from '../model/summary';
import { Button } from '../parts/button';
import { Bar, Card, PageHead, Stat } from '../parts/layout';
import { Badge, Placeholder } from '../parts/messages';
import { PlayersChart } from '../parts/players-chart';
import { Staleness } from '../parts/staleness';
import { Missing } from './missing';

const SETS_AT_FIRST = 12;
const MOST_TROUBLES = 3;

function SetCard({ set, servers }: { set: GameSet; servers: readonly Row[] }): VNode {
  const shares = sharesOf(servers).map(({ standing, count }) => ({ ...STANDINGS[standing], count }));
  const players = audience(servers);
  return (
    <li class="card stack set-card">
      <header>
        <div>
          <h3>
            <a href={set.dedicated && servers[0] ? serverLink(servers[0]) : setLink(set)}>{set.name}</a>
          </h3>
          <small>
            {set.namespace}
            {set.dedicated && ' · dedicated'}
          </small>
        </div>
        <Badge {...markOf(set)} />
      </header>
      <Bar label={shares.map(({ label, count }) => `${label}: ${count}`).join(', ') || 'No servers'} parts={shares} />
      <footer class="row">
        <span>
          <b>{figure(set.readyReplicas)}</b> of {figure(set.replicas)} ready
        </span>
        {players.known && (
          <span>
            <b>{players.value}</b> playing
          </span>
        )}
      </footer>
    </li>
  );
}

function ClusterSection({ cluster, fleet }: { cluster: Cluster; fleet: Fleet }): VNode {
  const [most, setMost] = useState(SETS_AT_FIRST);
  const sets = [...fleet.sets.values()].filter((set) => set.cluster === cluster.name);
  const stale = cluster.state === 'stale';
  return (
    <section class="stack cluster" aria-label={cluster.name} data-stale={stale}>
      <div class="row">
        <h2>{cluster.name}</h2>
        {stale ? <Badge label="Stale" tone="warning" /> : <Badge label="Live" tone="good" icon="live" />}
        {cluster.readOnly && <Badge label="Read-only" tone="neutral" />}
        {cluster.seen && (
          <a class="push" href={linkTo(['servers'], { cluster: cluster.name })}>
            {counted(cluster.totals.servers, 'server')}
          </a>
        )}
      </div>
      <Staleness cluster={cluster} />
      {sets.length > 0 && (
        <ul class="cards">
          {sets.slice(0, most).map((set) => (
            <SetCard key={keyOf(set)} set={set} servers={fleet.serversOf(set)} />
          ))}
        </ul>
      )}
      {sets.length === 0 && cluster.seen && (
        <div class="card">
          <Placeholder icon="servers" title="No sets here yet">
            <p>Deploy a GameServerSet, or create a server from a template.</p>
          </Placeholder>
        </div>
      )}
      {sets.length > most && (
        <div>
          <Button icon="down" onClick={() => setMost(most * 4)}>
            Show more of the {figure(sets.length)} sets
          </Button>
        </div>
      )}
    </section>
  );
}

function Troubles({
  sets,
  servers,
  cluster,
}: {
  sets: readonly GameSet[];
  servers: readonly Row[];
  cluster: string;
}): VNode {
  const troubles = [
    ...sets.slice(0, MOST_TROUBLES).map((set) => ({ ...set, href: setLink(set), text: set.message })),
    ...servers
      .slice(0, MOST_TROUBLES)
      .map((server) => ({
        ...server,
        href: serverLink(server),
        text: server.problem ?? `its state is ${server.state}`,
      })),
  ].slice(0, MOST_TROUBLES);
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
          {troubles.map(({ name, cluster, href, text }) => (
            <li key={href}>
              <div>
                <a href={href}>{name}</a> <small>{cluster}</small>
                <p title={text}>{sentence(text)}</p>
              </div>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

/** All clusters, or one. */
export function Overview({ cluster = '' }: { cluster?: string }): VNode {
  const fleet = useFleet();
  const clusters = [...fleet.clusters.values()].filter(({ name }) => !cluster || name === cluster);
  if (cluster && clusters.length === 0) return <Missing what="cluster" name={cluster} />;
  if (clusters.length === 0) {
    return (
      <>
        <PageHead title="Overview" />
        <Placeholder icon="overview" title="You have no role in any cluster">
          <p>Ask whoever runs this hub to grant you one.</p>
        </Placeholder>
      </>
    );
  }
  const sets = [...fleet.sets.values()].filter((set) => !cluster || set.cluster === cluster);
  const servers = fleet.servers.filter((server) => !cluster || server.cluster === cluster);
  const live = new Set(clusters.filter(({ state }) => state === 'live').map(({ name }) => name));
  const current = servers.filter((server) => live.has(server.cluster));
  const standing = (wanted: Row['standing']): Row[] => current.filter((server) => server.standing === wanted);
  const unseen = servers.length - current.length;
  return (
    <>
      <PageHead title={cluster || 'Overview'} trail={cluster ? [['Overview', linkTo([])], [cluster]] : undefined}>
        <AllocateAction sets={sets} />
      </PageHead>
      <dl class="stats">
        <Stat label="Players" {...audience(current)} />
        <Stat
          label="Servers"
          value={figure(current.length)}
          note={unseen ? `and ${figure(unseen)} in stale clusters` : `in ${counted(sets.length, 'set')}`}
        />
        <Stat label="In use" value={figure(standing('busy').length)} note={`${figure(standing('idle').length)} idle`} />
        <Stat
          label="Clusters live"
          value={`${live.size} of ${clusters.length}`}
          note={live.size === clusters.length ? 'all reporting' : `${clusters.length - live.size} stale`}
        />
      </dl>
      <div class="columns">
        <PlayersChart of={cluster ? { cluster: [cluster] } : {}} />
        <Troubles
          sets={sets.filter((set) => set.state === 'stalled' && live.has(set.cluster))}
          servers={standing('trouble')}
          cluster={cluster}
        />
      </div>
      {clusters.map((shown) => (
        <ClusterSection key={shown.name} cluster={shown} fleet={fleet} />
      ))}
    </>
  );
}

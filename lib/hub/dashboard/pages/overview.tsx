import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Cluster, GameSet } from '../../server/contract';
import { AllocateAction } from '../actions/allocate';
import { linkTo, serverLink, setLink } from '../data/location';
import { useFleet } from '../data/watch';
import { type Fleet, keyOf, type Row } from '../model/fleet';
import { counted, figure } from '../model/format';
import { sharesOf, STANDINGS } from '../model/standing';
import { audience, markOf } from '../model/summary';
import { Button } from '../parts/button';
import { Bar, PageHead, Stat } from '../parts/layout';
import { Badge, Placeholder } from '../parts/messages';
import { PlayersChart } from '../parts/players-chart';
import { Staleness } from '../parts/staleness';
import { Attention } from './attention';
import { Missing } from './missing';

const SETS_AT_FIRST = 12;

function SetCard({ set, servers, stale }: { set: GameSet; servers: readonly Row[]; stale: boolean }): VNode {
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
        {stale ? <Badge label="Stale" tone="neutral" icon="clock" /> : <Badge {...markOf(set)} />}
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
        <div class="legend row push">
          {!stale &&
            sharesOf(fleet.servers.filter((server) => server.cluster === cluster.name)).map(({ standing, count }) => (
              <a key={standing} href={linkTo(['servers'], { cluster: cluster.name, status: standing })}>
                <Badge {...STANDINGS[standing]} label={`${STANDINGS[standing].label} ${figure(count)}`} />
              </a>
            ))}
        </div>
      </div>
      <Staleness cluster={cluster} />
      {sets.length > 0 && (
        <ul class="cards">
          {sets.slice(0, most).map((set) => (
            <SetCard key={keyOf(set)} set={set} servers={fleet.serversOf(set)} stale={stale} />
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

/** All clusters, or one. */
export function Overview({ cluster = '' }: { cluster?: string }): VNode {
  const fleet = useFleet();
  const clusters = [...fleet.clusters.values()].filter(({ name }) => !cluster || name === cluster);
  if (cluster && clusters.length === 0) return <Missing what="cluster" name={cluster} />;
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
        <Attention
          stale={clusters.filter(({ name }) => !live.has(name))}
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

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { GameSet } from '../../../server/contract';
import { linkTo, serverLink } from '../../data/location';
import { isOutdated, type Row } from '../../model/fleet';
import { counted, figure } from '../../model/format';
import { sharesOf, type Standing, STANDINGS } from '../../model/standing';
import { occupancy } from '../../model/summary';
import { Icon } from '../../parts/icon';
import { Card } from '../../parts/layout';
import { Placeholder } from '../../parts/messages';
import { useWindow } from '../../parts/windowing';

const ROW_PX = 52;

function Tile({ server, outdated, current }: { server: Row; outdated: boolean; current: boolean }): VNode {
  const { id, name, standing, players, capacity } = server;
  const { label, tone, icon } = STANDINGS[standing];
  const words = [name, label, players !== undefined && counted(players, 'player'), outdated && 'old revision']
    .filter(Boolean)
    .join(', ');
  return (
    <a
      class="tile"
      href={serverLink(server)}
      data-tone={tone}
      data-outdated={outdated}
      tabIndex={current ? 0 : -1}
      title={words}
    >
      <span aria-hidden="true">
        <b>{id}</b>
        <Icon name={icon} />
      </span>
      <span aria-hidden="true">{occupancy(server)}</span>
      <i class="spoken">{words}</i>
      {players && capacity ? (
        <i class="load" style={{ width: `${Math.min(100, (100 * players) / capacity) + 3}%` }} />
      ) : null}
    </a>
  );
}

function Tiles({ set, servers }: { set: GameSet; servers: readonly Row[] }): VNode {
  const { scroller, columns, heightPx, drawn } = useWindow(servers, {
    rowPx: ROW_PX,
    itemPx: servers.at(-1)!.id > 999 ? 72 : 62,
  });
  return (
    <div class="tiles" {...scroller}>
      <ul style={{ height: `${heightPx}px` }}>
        {drawn.map(({ item, index, current }) => (
          <li
            key={item.key}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={servers.length}
            style={{
              width: `${100 / columns}%`,
              height: `${ROW_PX}px`,
              translate: `${(index % columns) * 100}% ${Math.floor(index / columns) * ROW_PX}px`,
            }}
          >
            <Tile server={item} outdated={isOutdated(item, set)} current={current} />
          </li>
        ))}
      </ul>
    </div>
  );
}

export function ServerGrid({ set, servers }: { set: GameSet; servers: readonly Row[] }): VNode {
  const [picked, pick] = useState<Standing>();
  const shares = sharesOf(servers);
  const only = shares.find(({ standing }) => standing === picked)?.standing;
  const table = linkTo(['servers'], { cluster: set.cluster, set: `${set.namespace}/${set.name}`, status: only ?? '' });
  return (
    <Card title="Servers" aside={<a href={table}>Open as a table</a>}>
      {servers.length === 0 ? (
        <Placeholder icon="servers" title="No servers">
          <p>{set.replicas === 0 ? 'This set is scaled to zero.' : 'They appear here as they are made.'}</p>
        </Placeholder>
      ) : (
        <>
          <div class="legend row" role="group" aria-label="Show only">
            {shares.map(({ standing, count }) => (
              <button
                key={standing}
                class="badge"
                data-tone={STANDINGS[standing].tone}
                aria-pressed={standing === only}
                onClick={() => pick(standing === only ? undefined : standing)}
              >
                <Icon name={STANDINGS[standing].icon} />
                {STANDINGS[standing].label} {figure(count)}
              </button>
            ))}
            {servers.some((server) => isOutdated(server, set)) && (
              <small class="push">Dashed: on an old revision</small>
            )}
          </div>
          <Tiles set={set} servers={only ? servers.filter(({ standing }) => standing === only) : servers} />
        </>
      )}
    </Card>
  );
}

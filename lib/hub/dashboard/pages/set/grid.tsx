import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { SetItem } from '../../../server/contract';
import { Icon } from '../../components/icon';
import { Card } from '../../components/layout';
import { Placeholder } from '../../components/messages';
import { useVirtualList } from '../../components/virtual-list';
import { linkTo, serverLink } from '../../data/location';
import { isOutdated, type ServerRow } from '../../model/fleet';
import { counted, formatNumber } from '../../model/format';
import { countByStatus, type DisplayStatus, SERVER_STATUSES } from '../../model/status';
import { occupancy } from '../../model/summary';

const ROW_PX = 52;

function Tile({ server, outdated, current }: { server: ServerRow; outdated: boolean; current: boolean }): VNode {
  const { id, name, status, players, capacity } = server;
  const { label, tone, icon } = SERVER_STATUSES[status];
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
      <i class="visually-hidden">{words}</i>
      {players && capacity ? (
        <i class="load" style={{ width: `${Math.min(100, (100 * players) / capacity) + 3}%` }} />
      ) : null}
    </a>
  );
}

function Tiles({ set, servers }: { set: SetItem; servers: readonly ServerRow[] }): VNode {
  const { scroller, columns, heightPx, rendered } = useVirtualList(servers, {
    rowPx: ROW_PX,
    itemPx: servers.at(-1)!.id > 999 ? 72 : 62,
  });
  return (
    <div class="tiles" {...scroller}>
      <ul style={{ height: `${heightPx}px` }}>
        {rendered.map(({ item, index, current }) => (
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

export function ServerGrid({ set, servers }: { set: SetItem; servers: readonly ServerRow[] }): VNode {
  const [picked, pick] = useState<DisplayStatus>();
  const counts = countByStatus(servers);
  const only = counts.find(({ status }) => status === picked)?.status;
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
            {counts.map(({ status, count }) => (
              <button
                key={status}
                class="badge"
                data-tone={SERVER_STATUSES[status].tone}
                aria-pressed={status === only}
                onClick={() => pick(status === only ? undefined : status)}
              >
                <Icon name={SERVER_STATUSES[status].icon} />
                {SERVER_STATUSES[status].label} {formatNumber(count)}
              </button>
            ))}
            {servers.some((server) => isOutdated(server, set)) && (
              <small class="push">Dashed: on an old revision</small>
            )}
          </div>
          <Tiles set={set} servers={only ? servers.filter(({ status }) => status === only) : servers} />
        </>
      )}
    </Card>
  );
}

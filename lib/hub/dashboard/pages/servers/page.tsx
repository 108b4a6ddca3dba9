import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { OPS_STATES, ServerActions } from '../../actions/servers';
import { Button } from '../../components/button';
import { PageHead } from '../../components/layout';
import { Placeholder } from '../../components/messages';
import { linkTo, replaceLocation, updateQuery } from '../../data/location';
import { mayRun } from '../../data/permissions';
import { useFleet } from '../../data/watch';
import type { ServerRow } from '../../model/fleet';
import { counted, formatNumber } from '../../model/format';
import { search } from '../../model/search';
import { SERVER_STATUSES, STATUS_ORDER } from '../../model/status';
import { type RowSelection, ServerTable } from './table';

interface FilterProps {
  readonly label: string;
  readonly name: string;
  readonly query: URLSearchParams;
  readonly values: Iterable<string>;
  readonly wording?: (value: string) => string;
}

function Filter({ label, name, query, values, wording = String }: FilterProps): VNode {
  const picked = query.get(name) ?? '';
  const options = new Set([...values, picked].filter(Boolean));
  return (
    <select
      aria-label={label}
      value={picked}
      onInput={({ currentTarget }) => updateQuery({ [name]: currentTarget.value })}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {[...options].map((value) => (
        <option key={value} value={value}>
          {wording(value)}
        </option>
      ))}
    </select>
  );
}

const LABELS = new Map<string, string>(STATUS_ORDER.map((status) => [status, SERVER_STATUSES[status].label]));

export function ServersPage({ query }: { query: URLSearchParams }): VNode {
  const fleet = useFleet();
  const rows = useMemo(() => search(fleet.servers, query), [fleet, query]);
  // Stores uids, so that a re-created server is not selected. Actions apply only to rows that match the filters.
  const [ticked, setTicked] = useState<ReadonlyMap<string, string>>(new Map());
  const has = (row: ServerRow): boolean => ticked.get(row.key) === row.uid;
  const selected = ticked.size > 0 ? rows.filter(has) : [];
  const selection: RowSelection = {
    has,
    count: selected.length,
    set(changed, on) {
      const next = new Map(ticked);
      for (const { key, uid } of changed) {
        if (on) next.set(key, uid);
        else next.delete(key);
      }
      setTicked(next);
    },
  };
  const sets = [...fleet.sets.values()];
  const total = fleet.servers.length;
  const summary =
    rows.length === total ? counted(total, 'server') : `${formatNumber(rows.length)} of ${counted(total, 'server')}`;
  return (
    <>
      <PageHead title="Servers" />
      <div class="filters row" role="search">
        <input
          id="search"
          type="search"
          aria-label="Search"
          aria-keyshortcuts="/"
          placeholder="Search by name, address, node or image"
          value={query.get('q') ?? ''}
          onInput={({ currentTarget }) => updateQuery({ q: currentTarget.value })}
        />
        <Filter label="Cluster" name="cluster" query={query} values={fleet.clusters.keys()} />
        <Filter
          label="Set"
          name="set"
          query={query}
          values={sets.map(({ namespace, name }) => `${namespace}/${name}`).sort()}
        />
        <Filter
          label="Status"
          name="status"
          query={query}
          values={STATUS_ORDER}
          wording={(value) => LABELS.get(value) ?? value}
        />
        <Filter label="Ops state" name="opsState" query={query} values={OPS_STATES.keys()} />
      </div>
      <div class="card server-table">
        <div class="row">
          <b role="status">{selected.length > 0 ? `${formatNumber(selected.length)} selected` : summary}</b>
          {selected.length > 0 && (
            <div class="row push">
              <Button look="plain" onClick={() => setTicked(new Map())}>
                Clear
              </Button>
              <ServerActions servers={selected} />
            </div>
          )}
        </div>
        {rows.length > 0 ? (
          <ServerTable
            rows={rows}
            query={query}
            selection={sets.some((set) => mayRun('updateServers', set)) ? selection : undefined}
          />
        ) : (
          <Placeholder icon={total ? 'search' : 'servers'} title={total ? 'No server matches' : 'No servers yet'}>
            {total ? (
              <Button onClick={() => replaceLocation(linkTo(['servers']))}>Clear the filters</Button>
            ) : (
              <p>They appear here as soon as a set has some.</p>
            )}
          </Placeholder>
        )}
      </div>
    </>
  );
}

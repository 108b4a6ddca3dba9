import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { OPS_STATES, ServerActions } from '../../actions/servers';
import { linkTo, moveTo, refine } from '../../data/location';
import { may } from '../../data/rights';
import { useFleet } from '../../data/watch';
import type { Row } from '../../model/fleet';
import { counted, figure } from '../../model/format';
import { search } from '../../model/search';
import { STANDING_ORDER, STANDINGS } from '../../model/standing';
import { Button } from '../../parts/button';
import { PageHead } from '../../parts/layout';
import { Placeholder } from '../../parts/messages';
import { type Selection, ServerTable } from './table';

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
    <select aria-label={label} value={picked} onInput={({ currentTarget }) => refine({ [name]: currentTarget.value })}>
      <option value="">Any {label.toLowerCase()}</option>
      {[...options].map((value) => (
        <option key={value} value={value}>
          {wording(value)}
        </option>
      ))}
    </select>
  );
}

const LABELS = new Map<string, string>(STANDING_ORDER.map((standing) => [standing, STANDINGS[standing].label]));

export function ServersPage({ query }: { query: URLSearchParams }): VNode {
  const fleet = useFleet();
  const rows = useMemo(() => search(fleet.servers, query), [fleet, query]);
  // By uid, so that a server made again under the same name is not selected. Only those that match are acted on.
  const [ticked, setTicked] = useState<ReadonlyMap<string, string>>(new Map());
  const has = (row: Row): boolean => ticked.get(row.key) === row.uid;
  const selected = ticked.size > 0 ? rows.filter(has) : [];
  const selection: Selection = {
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
    rows.length === total ? counted(total, 'server') : `${figure(rows.length)} of ${counted(total, 'server')}`;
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
          onInput={({ currentTarget }) => refine({ q: currentTarget.value })}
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
          values={STANDING_ORDER}
          wording={(value) => LABELS.get(value) ?? value}
        />
        <Filter label="Ops state" name="opsState" query={query} values={OPS_STATES.keys()} />
      </div>
      <div class="card server-table">
        <div class="row">
          <b role="status">{selected.length > 0 ? `${figure(selected.length)} selected` : summary}</b>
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
            selection={sets.some((set) => may('updateServers', set)) ? selection : undefined}
          />
        ) : (
          <Placeholder icon={total ? 'search' : 'servers'} title={total ? 'No server matches' : 'No servers yet'}>
            {total ? (
              <Button onClick={() => moveTo(linkTo(['servers']))}>Clear the filters</Button>
            ) : (
              <p>They appear here as soon as a set has some.</p>
            )}
          </Placeholder>
        )}
      </div>
    </>
  );
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Allocated, GameSet } from '../../server/contract';
import { call } from '../data/api';
import { serverLink } from '../data/location';
import { may } from '../data/rights';
import { Address } from '../parts/address';
import { Field } from '../parts/field';
import { Notice } from '../parts/messages';
import { ActionDialog } from './dialog';
import { Offer } from './offer';

const nameOf = ({ namespace, name }: GameSet): string => `${namespace}/${name}`;

function Outcome({ allocated }: { allocated: Allocated }): VNode {
  return (
    <>
      <p role="status">
        <a href={serverLink(allocated)}>{allocated.name}</a> in {allocated.cluster} is yours.
      </p>
      {allocated.address && <Address address={allocated.address} />}
      {allocated.skipped.map(({ cluster, error }) => (
        <Notice tone="neutral">
          Passed over {cluster}: {error.message}
        </Notice>
      ))}
    </>
  );
}

function AllocateDialog({ sets }: { sets: readonly GameSet[] }): VNode {
  const names = [...new Set(sets.map(nameOf))].sort();
  const [picked, pick] = useState(names[0]);
  const copies = sets.filter((set) => nameOf(set) === picked);
  async function run(_confirm: unknown, form: FormData): Promise<VNode> {
    const { namespace, name } = copies[0]!;
    const cluster = form.get('cluster') as string;
    const body = { namespace, set: name, clusters: cluster ? [cluster] : undefined };
    return <Outcome allocated={await call('POST /allocations', { body })} />;
  }
  return (
    <ActionDialog title="Allocate a server" verb="Allocate" run={run}>
      <p>Takes an idle server and marks it Allocated, so that no match is sent to it.</p>
      <Field label="Set">
        {(named) => (
          <select {...named} onInput={({ currentTarget }) => pick(currentTarget.value)}>
            {names.map((name) => (
              <option>{name}</option>
            ))}
          </select>
        )}
      </Field>
      <Field label="Cluster">
        {(named) => (
          <select {...named} name="cluster" key={picked}>
            {copies.length > 1 && <option value="">Any, by priority</option>}
            {copies.map(({ cluster }) => (
              <option>{cluster}</option>
            ))}
          </select>
        )}
      </Field>
    </ActionDialog>
  );
}

export function AllocateAction({ sets }: { sets: readonly GameSet[] }): VNode {
  const open = sets.filter((set) => !set.dedicated && may('allocate', set));
  return (
    <Offer command="allocate" on={open} icon="player" look="primary" dialog={<AllocateDialog sets={open} />}>
      Allocate
    </Offer>
  );
}

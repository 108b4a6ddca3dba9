import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { firstFew } from '../../../support/wording';
import type { SetItem } from '../../server/contract';
import { Field } from '../components/field';
import { Notice } from '../components/messages';
import { call } from '../data/api';
import { useFleet } from '../data/watch';
import { keyOf } from '../model/fleet';
import { counted } from '../model/format';
import { removedBy } from '../model/impact';
import { ActionDialog } from './dialog';
import { ImpactNotice } from './impact-notice';

export function ScaleDialog({ set }: { set: SetItem }): VNode {
  const [replicas, setReplicas] = useState(set.replicas);
  const fleet = useFleet();
  const servers = fleet.serversOf(set);
  const { scalingDeletesVolumes } = fleet.sets.get(keyOf(set)) ?? set;
  const removed = replicas >= 0 ? removedBy(replicas, servers, set) : [];
  async function run(confirm?: boolean): Promise<string> {
    await call('POST /sets/{cluster}/{namespace}/{name}/scale', {
      params: set,
      body: { uid: set.uid, replicas, confirm },
    });
    return `Scaling ${set.name} to ${counted(replicas, 'server')}`;
  }
  return (
    <ActionDialog title={`Scale ${set.name}`} verb="Scale" danger={removed.length > 0} run={run}>
      <Field label="Servers" hint={`It wants ${counted(set.replicas, 'server')} now.`}>
        {(attributes) => (
          <input
            {...attributes}
            type="number"
            required
            min={0}
            defaultValue={String(set.replicas)}
            onInput={({ currentTarget }) => setReplicas(currentTarget.valueAsNumber)}
          />
        )}
      </Field>
      {removed.length > 0 && (
        <>
          <p>As things stand, this removes {firstFew(removed.map(({ name }) => name))}.</p>
          <ImpactNotice servers={removed} waits={set.protection} />
          {scalingDeletesVolumes && (
            <Notice tone="bad" title="Their volumes are deleted too, with the worlds on them." />
          )}
        </>
      )}
    </ActionDialog>
  );
}

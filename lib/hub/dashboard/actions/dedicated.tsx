import type { VNode } from 'preact';
import type { GameSet } from '../../server/contract';
import { call } from '../data/api';
import { goTo, linkTo } from '../data/location';
import { useFleet } from '../data/watch';
import { Field } from '../parts/field';
import { Notice } from '../parts/messages';
import { ActionDialog } from './dialog';
import { ImpactNotice } from './impact-notice';
import { Offer } from './offer';

interface Props {
  readonly set: GameSet;
}

function StartDialog({ set }: Props): VNode {
  async function run(confirm?: boolean): Promise<string> {
    await call('POST /sets/{cluster}/{namespace}/{name}/start', { at: set, body: { uid: set.uid, confirm } });
    return `Starting ${set.name}`;
  }
  return (
    <ActionDialog title={`Start ${set.name}`} verb="Start" run={run}>
      <p>The game starts again with the world as it was left.</p>
    </ActionDialog>
  );
}

function StopDialog({ set }: Props): VNode {
  async function run(confirm?: boolean): Promise<string> {
    await call('POST /sets/{cluster}/{namespace}/{name}/stop', { at: set, body: { uid: set.uid, confirm } });
    return `Stopping ${set.name}`;
  }
  return (
    <ActionDialog title={`Stop ${set.name}`} verb="Stop" danger run={run}>
      <p>The game stops until it is started again. Its volume is kept.</p>
      <ImpactNotice servers={useFleet().serversOf(set)} waits={set.protection} />
    </ActionDialog>
  );
}

function DeleteDialog({ set }: Props): VNode {
  async function run(confirm?: boolean): Promise<string> {
    await call('DELETE /sets/{cluster}/{namespace}/{name}', { at: set, query: { uid: set.uid, confirm } });
    goTo(linkTo(['templates']));
    return `Deleted ${set.name}`;
  }
  return (
    <ActionDialog title={`Delete ${set.name}`} verb="Delete" danger run={run}>
      <p>The server ends, and this cannot be undone.</p>
      {set.deletingDeletesVolumes && <Notice tone="bad" title="Its volume is deleted too, with the world on it." />}
      {set.deletingDeletesVolumes === false && <p>Its volume is kept, for a new server of this name and template.</p>}
      <ImpactNotice servers={useFleet().serversOf(set)} waits={set.protection} />
      <Field label={`Type ${set.name} to go on`}>
        {(named) => (
          <input {...named} required pattern={set.name} title={set.name} autocomplete="off" autocapitalize="off" />
        )}
      </Field>
    </ActionDialog>
  );
}

export function DedicatedActions({ set }: Props): VNode {
  return (
    <>
      {set.stopped ? (
        <Offer command="start" on={[set]} icon="play" look="primary" dialog={<StartDialog set={set} />}>
          Start
        </Offer>
      ) : (
        <Offer command="stop" on={[set]} icon="stop" dialog={<StopDialog set={set} />}>
          Stop
        </Offer>
      )}
      {set.template && (
        <Offer command="deleteDedicated" on={[set]} icon="trash" dialog={<DeleteDialog set={set} />}>
          Delete
        </Offer>
      )}
    </>
  );
}

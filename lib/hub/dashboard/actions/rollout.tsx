import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { GameSet } from '../../server/contract';
import { useAnswer } from '../data/answer';
import { call } from '../data/api';
import { useFleet } from '../data/watch';
import { isOutdated } from '../model/fleet';
import { counted } from '../model/format';
import { Answered } from '../parts/answered';
import { Field } from '../parts/field';
import { Notice } from '../parts/messages';
import { ActionDialog } from './dialog';
import { ImpactNotice } from './impact-notice';
import { Offer } from './offer';

interface Props {
  readonly set: GameSet;
}

function PauseDialog({ set }: Props): VNode {
  async function run(confirm?: boolean): Promise<string> {
    await call('POST /sets/{cluster}/{namespace}/{name}/pause', { at: set, body: { uid: set.uid, confirm } });
    return `Paused the rollout of ${set.name}`;
  }
  return (
    <ActionDialog title={`Pause the rollout of ${set.name}`} verb="Pause" run={run}>
      <p>No more servers are updated until it is resumed.</p>
    </ActionDialog>
  );
}

function ResumeDialog({ set }: Props): VNode {
  const outdated = useFleet()
    .serversOf(set)
    .filter((server) => isOutdated(server, set));
  async function run(confirm?: boolean): Promise<string> {
    await call('POST /sets/{cluster}/{namespace}/{name}/resume', { at: set, body: { uid: set.uid, confirm } });
    return `Resumed the rollout of ${set.name}`;
  }
  return (
    <ActionDialog title={`Resume the rollout of ${set.name}`} verb="Resume" run={run}>
      <p>Up to {counted(outdated.length, 'server')} will restart on the new revision.</p>
      <ImpactNotice servers={outdated} waits={set.protection} />
    </ActionDialog>
  );
}

function RollBackDialog({ set }: Props): VNode {
  const answer = useAnswer(() => call('GET /sets/{cluster}/{namespace}/{name}/revisions', { at: set }), 60_000);
  const [picked, pick] = useState<string>();
  const earlier = answer.value?.revisions.filter(({ name }) => name !== set.revision) ?? [];
  const revision = picked ?? earlier[0]?.name;
  const moved = useFleet()
    .serversOf(set)
    .filter((server) => server.revision !== revision);
  async function run(confirm?: boolean): Promise<string> {
    await call('POST /sets/{cluster}/{namespace}/{name}/rollback', {
      at: set,
      body: { uid: set.uid, revision, confirm },
    });
    return `Rolling ${set.name} back`;
  }
  return (
    <ActionDialog
      title={`Roll back ${set.name}`}
      verb="Roll back"
      danger
      obstacle={revision ? undefined : 'There is no earlier revision'}
      run={run}
    >
      <Answered what="the revisions" answer={answer}>
        {() =>
          revision === undefined ? (
            <Notice tone="neutral">This set has no earlier revision.</Notice>
          ) : (
            <>
              <Field
                label="Revision"
                hint={`Up to ${counted(moved.length, 'server')} will restart on it${set.paused ? ', once the rollout is resumed' : ''}.`}
              >
                {(named) => (
                  <select {...named} value={revision} onInput={({ currentTarget }) => pick(currentTarget.value)}>
                    {earlier.map(({ name, number, image }) => (
                      <option value={name}>{`${number}: ${image ?? name}`}</option>
                    ))}
                  </select>
                )}
              </Field>
              <ImpactNotice servers={moved} waits={set.protection} />
            </>
          )
        }
      </Answered>
    </ActionDialog>
  );
}

export function RolloutActions({ set }: Props): VNode {
  return (
    <>
      {set.paused ? (
        <Offer command="resume" on={[set]} icon="play" dialog={<ResumeDialog set={set} />}>
          Resume
        </Offer>
      ) : (
        <Offer command="pause" on={[set]} icon="pause" dialog={<PauseDialog set={set} />}>
          Pause
        </Offer>
      )}
      <Offer command="rollBack" on={[set]} icon="undo" dialog={<RollBackDialog set={set} />}>
        Roll back
      </Offer>
    </>
  );
}

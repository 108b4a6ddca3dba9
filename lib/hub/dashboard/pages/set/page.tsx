import type { VNode } from 'preact';
import type { GameSet } from '../../../server/contract';
import { AllocateAction } from '../../actions/allocate';
import { DedicatedActions } from '../../actions/dedicated';
import { Offer } from '../../actions/offer';
import { RolloutActions } from '../../actions/rollout';
import { ScaleDialog } from '../../actions/scale';
import { clusterLink } from '../../data/location';
import { isCurrent } from '../../data/rights';
import { useFleet } from '../../data/watch';
import { counted, figure, sentence } from '../../model/format';
import { audience, markOf } from '../../model/summary';
import { Events } from '../../parts/events';
import { Bar, Card, Facts, PageHead, Stat } from '../../parts/layout';
import { Badge, Notice } from '../../parts/messages';
import { PlayersChart } from '../../parts/players-chart';
import { Staleness } from '../../parts/staleness';
import { Missing } from '../missing';
import { ServerGrid } from './grid';

function Rollout({ set }: { set: GameSet }): VNode {
  const { currentReplicas: all, updatedReplicas: updated, updatedReadyReplicas: ready, waitingReplicas: waiting } = set;
  const progress = `${figure(updated)} of ${counted(all, 'server')} updated`;
  const parts = [
    { tone: 'good', count: ready },
    { tone: 'moving', count: updated - ready },
    { tone: 'neutral', count: all - updated },
  ] as const;
  return (
    <Card title="Rollout" aside={<RolloutActions set={set} />}>
      <div class="row">
        <b>{progress}</b>
        <span class="push muted">{set.paused ? 'Paused' : all > 0 && `${Math.floor((100 * updated) / all)}%`}</span>
      </div>
      <Bar label={`${progress}, ${ready} of them ready`} parts={parts} />
      <Facts
        rows={[
          ['Image', set.image && <code>{set.image}</code>],
          ['Waiting for', waiting ? `${counted(waiting, 'server')} in use to empty` : undefined],
          ['Held back', set.partition ? `${counted(set.partition, 'server')}, by the partition` : undefined],
          [
            'Protection',
            set.protection ? 'On: servers in use go last' : 'Off, or only for what the allocator hands out',
          ],
        ]}
      />
    </Card>
  );
}

function scaling({ autoscaling, scaledBy, replicas }: GameSet): string {
  if (autoscaling) return `autoscaled, ${figure(autoscaling.min)} to ${figure(autoscaling.max)}`;
  return scaledBy ? `scaled by ${scaledBy.name}` : `${counted(replicas, 'server')} wanted`;
}

export function SetPage({ id }: { id: string }): VNode {
  const fleet = useFleet();
  const set = fleet.sets.get(id);
  if (!set) return <Missing what="set" name={id} />;
  const servers = fleet.serversOf(set);
  const count = (wanted: string): string => figure(servers.filter(({ standing }) => standing === wanted).length);
  return (
    <>
      <PageHead
        title={set.name}
        trail={[[set.cluster, clusterLink(set.cluster)], [set.namespace]]}
        badges={<Badge {...markOf(set)} />}
      >
        {set.dedicated ? (
          <DedicatedActions set={set} />
        ) : (
          <Offer command="scale" on={[set]} icon="scale" dialog={<ScaleDialog set={set} />}>
            Scale
          </Offer>
        )}
        <AllocateAction sets={[set]} />
      </PageHead>
      <Staleness cluster={fleet.clusters.get(set.cluster)} />
      {set.state === 'stalled' && (
        <Notice tone="bad" title={`Stalled: ${set.reason}`}>
          {sentence(set.message)}
        </Notice>
      )}
      <dl class="stats">
        <Stat label="Players" {...audience(servers)} />
        <Stat label="Ready" value={`${figure(set.readyReplicas)} of ${figure(set.replicas)}`} note={scaling(set)} />
        <Stat label="In use" value={count('busy')} note="allocated, or with players" />
        <Stat label="Idle" value={count('idle')} note="ready, with no known players" />
      </dl>
      <div class="stack" data-stale={!isCurrent(set)}>
        <ServerGrid set={set} servers={servers} />
        <div class="columns">
          <PlayersChart of={{ cluster: [set.cluster], namespace: [set.namespace], set: [set.name] }} />
          <Rollout set={set} />
        </div>
      </div>
      {set.state === 'reconciling' && set.message && <Notice tone="moving">{sentence(set.message)}</Notice>}
      <Card title="Events">
        <Events of="sets" at={set} trigger={[set.replicas, set.paused, set.revision, isCurrent(set)].join()} />
      </Card>
    </>
  );
}

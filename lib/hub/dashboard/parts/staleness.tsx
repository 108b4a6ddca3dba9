import type { VNode } from 'preact';
import type { Cluster } from '../../server/contract';
import { moment, sentence } from '../model/format';
import { Notice } from './messages';

export function Staleness({ cluster }: { cluster?: Cluster }): VNode | null {
  if (cluster?.state !== 'stale') return null;
  const { name, seen, staleSince = '', staleReason } = cluster;
  return (
    <Notice
      tone="warning"
      title={
        seen ? `${name} is stale since ${moment(staleSince)}` : `${name} has not reported since ${moment(staleSince)}`
      }
    >
      <p>
        {staleReason && sentence(staleReason)}{' '}
        {seen
          ? 'This is what it last reported, and nothing in it can be changed from here.'
          : 'Its servers appear here once its agent connects.'}
      </p>
    </Notice>
  );
}

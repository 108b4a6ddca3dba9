import type { VNode } from 'preact';
import type { ClusterItem } from '../../server/contract';
import { formatDateTime, toSentence } from '../model/format';
import { Notice } from './messages';

export function Staleness({ cluster }: { cluster?: ClusterItem }): VNode | null {
  if (cluster?.state !== 'stale') return null;
  const { name, seen, staleSince = '', staleReason } = cluster;
  return (
    <Notice
      tone="warning"
      title={
        seen
          ? `${name} is stale since ${formatDateTime(staleSince)}`
          : `${name} has not reported since ${formatDateTime(staleSince)}`
      }
    >
      <p>
        {staleReason && toSentence(staleReason)}{' '}
        {seen
          ? 'This is what it last reported, and nothing in it can be changed from here.'
          : 'Its servers appear here once its agent connects.'}
      </p>
    </Notice>
  );
}

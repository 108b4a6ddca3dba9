import type { VNode } from 'preact';
import type { Address } from '../../server/contract';
import { useAnswer } from '../data/answer';
import { call } from '../data/api';
import { moment } from '../model/format';
import { Answered } from './answered';
import { Badge, Placeholder } from './messages';

const REFRESH_MS = 10_000;

export function Events({ of, at, trigger }: { of: 'sets' | 'servers'; at: Address; trigger: unknown }): VNode {
  const answer = useAnswer(() => call(`GET /${of}/{cluster}/{namespace}/{name}/events`, { at }), REFRESH_MS, [trigger]);
  return (
    <Answered what="the events" answer={answer}>
      {({ events }) =>
        events.length === 0 ? (
          <Placeholder icon="clock" title="No recent events">
            <p>A cluster keeps them for about an hour.</p>
          </Placeholder>
        ) : (
          <ol class="entries">
            {events.map(({ type, reason, message, object, count, time }) => (
              <li>
                <div>
                  <p>{message}</p>
                  <small>
                    {moment(time)} · {object}
                    {count > 1 && ` · ${count} times`}
                  </small>
                </div>
                <Badge label={reason} tone={type === 'Warning' ? 'warning' : 'neutral'} />
              </li>
            ))}
          </ol>
        )
      }
    </Answered>
  );
}

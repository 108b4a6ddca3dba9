import type { VNode } from 'preact';
import { useAnswer } from '../../data/answer';
import { call } from '../../data/api';
import type { Row } from '../../model/fleet';
import { moment, sentence } from '../../model/format';
import { Answered } from '../../parts/answered';
import { Card } from '../../parts/layout';
import { Notice } from '../../parts/messages';

const REFRESH_MS = 10_000;
const TONES = { stuck: 'bad', waiting: 'moving', intended: 'neutral' } as const;

export function Why({ server, dedicated, trigger }: { server: Row; dedicated?: boolean; trigger: unknown }): VNode {
  const answer = useAnswer(() => call('GET /servers/{cluster}/{namespace}/{name}/why', { at: server }), REFRESH_MS, [
    trigger,
  ]);
  const verdict = answer.value?.verdict;
  // The remedy for being stopped is to edit the set, and here there is a button for that.
  const startable = dedicated && server.state === 'Stopped';
  return (
    <Card title={verdict === 'stuck' ? 'Why it is stuck' : verdict === 'waiting' ? 'What it waits for' : 'Health'}>
      <Answered what="the diagnosis" answer={answer}>
        {({ reasons }) =>
          reasons.length === 0 ? (
            <Notice tone="good">Nothing is wrong with it, and it waits for nothing.</Notice>
          ) : (
            reasons.map(({ level, message, remedy, until }) => (
              <Notice tone={TONES[level]} title={sentence(message)}>
                {remedy && !(startable && level === 'intended') && <p>What to do: {sentence(remedy)}</p>}
                {until && <p>Until {moment(until)} at the latest.</p>}
              </Notice>
            ))
          )
        }
      </Answered>
    </Card>
  );
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Api, HistoryResult } from '../../server/contract';
import { call } from '../data/api';
import { useQuery } from '../data/query';
import { counted, formatNumber, formatTime } from '../model/format';
import { Card } from './layout';
import { Placeholder } from './messages';
import { QueryView } from './query-view';

const REFRESH_MS = 5000;
const SIDE = 1000;

/** Rounds up to an even, round number for the top of the axis. */
function ceiling(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return [1, 2, 3, 4, 6, 8, 10].map((step) => step * unit).find((top) => top >= value && top % 2 === 0)!;
}

function Plot({
  points,
  onPoint,
  pointed,
}: {
  points: HistoryResult['points'];
  pointed?: number;
  onPoint: (index?: number) => void;
}): VNode {
  const peak = Math.max(...points.map(({ players }) => players ?? 0));
  const top = ceiling(peak);
  const last = points.length - 1;
  const x = (index: number): number => Math.round((index / last) * SIDE);
  // The line breaks wherever the count is unknown.
  const runs: [number, number][][] = [[]];
  points.forEach(({ players }, index) => {
    if (players === null) runs.push([]);
    else runs.at(-1)!.push([x(index), Math.round(SIDE - (players / top) * SIDE)]);
  });
  const drawn = runs.filter((run) => run.length > 0);
  const timeAt = (index: number): string => formatTime(Date.parse(points[index]!.time));
  const now = points[last]!.players;
  return (
    <div
      class="chart"
      data-tone="busy"
      role="img"
      aria-label={`Players since ${timeAt(0)}: at most ${peak}, and ${now ?? 'unknown'} now`}
    >
      <div class="axis values">
        {[top, top / 2, 0].map((value) => (
          <span>{formatNumber(value)}</span>
        ))}
      </div>
      <svg
        viewBox={`0 0 ${SIDE} ${SIDE}`}
        preserveAspectRatio="none"
        onPointerLeave={() => onPoint()}
        onPointerMove={({ clientX, currentTarget }) => {
          const { left, width } = currentTarget.getBoundingClientRect();
          onPoint(Math.round(((clientX - left) / width) * last));
        }}
      >
        <linearGradient id="chart-fade" x2="0" y2="1">
          <stop stop-opacity="0.3" />
          <stop offset="1" stop-opacity="0.02" />
        </linearGradient>
        <path class="rules" d={[0, SIDE / 2, SIDE].map((y) => `M0 ${y}H${SIDE}`).join('')} />
        <path class="area" d={drawn.map((run) => `M${run[0]![0]} ${SIDE}L${run.join('L')}V${SIDE}`).join('')} />
        <path class="line" d={drawn.map((run) => `M${run[0]}L${run.join('L')}`).join('')} />
        {pointed !== undefined && <path class="cursor" d={`M${x(pointed)} 0V${SIDE}`} />}
      </svg>
      <div class="axis">
        <span>{timeAt(0)}</span>
        <span>{last > 1 && timeAt(last >> 1)}</span>
        <span>now</span>
      </div>
    </div>
  );
}

export function PlayersChart({ of }: { of: Api['GET /history']['query'] }): VNode {
  const query = useQuery(() => call('GET /history', { query: of }), REFRESH_MS);
  const [pointed, setPointed] = useState<number>();
  const all = query.value?.points ?? [];
  const start = all.findIndex(({ players }) => players !== null);
  const points = start < 0 ? [] : all.slice(start);
  const point = points[pointed ?? -1];
  const reading =
    point &&
    `${formatTime(Date.parse(point.time))}: ${point.players === null ? 'unknown' : counted(point.players, 'player')}`;
  return (
    <Card title="Players over time" aside={<small>{reading}</small>}>
      <QueryView what="the chart" query={query}>
        {() =>
          points.length > 1 ? (
            <Plot points={points} pointed={pointed} onPoint={setPointed} />
          ) : (
            <Placeholder icon="live" title={start < 0 ? 'No players are counted' : 'Counting has just begun'}>
              <p>
                {start < 0
                  ? 'A set counts them once its definition says how, under “players”.'
                  : 'The chart starts with the next count.'}
              </p>
            </Placeholder>
          )
        }
      </QueryView>
    </Card>
  );
}

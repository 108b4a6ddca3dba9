import { App, Chart } from 'cdk8s';
import { GameServerSet, type GameServerSetProps } from 'shardkit';

export const newChart = () => new Chart(new App(), 'games', { namespace: 'play' });

export const objectsOf = (chart: Chart, kind: string): any[] => chart.toJson().filter((object) => object.kind === kind);

/** A set named `arena` in a chart of its own, with ways to read what it synthesises. */
export function arena(props: GameServerSetProps = {}, chart = newChart()) {
  const set = new GameServerSet(chart, 'arena', { ...(!props.template && { image: 'arena:1' }), ...props });
  const spec = () => objectsOf(chart, 'GameServerSet')[0].spec;
  const pod = () => spec().gameServerTemplate.spec;
  return { chart, set, spec, pod, game: () => pod().containers[0], all: (kind: string) => objectsOf(chart, kind) };
}

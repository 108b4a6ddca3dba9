import { ApiObject, App, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { GamePlatform, GamePlatformCrds } from 'shardkit';
import { synth } from 'shardkit/testing';
import { publishedImage } from '../../support/platform-objects';

const addSet = (scope: Construct) =>
  new ApiObject(scope, 'set', { apiVersion: 'game.kruise.io/v1alpha1', kind: 'GameServerSet' });
const addPlatform = (scope: Construct) => new GamePlatform(scope, 'platform', { image: publishedImage, crds: false });
const FILL: Record<string, (chart: Chart) => unknown> = {
  crds: (chart) => new GamePlatformCrds(chart, 'crds'),
  platform: addPlatform,
  games: addSet,
  other: (chart) => new ApiObject(chart, 'space', { apiVersion: 'v1', kind: 'Namespace' }),
};

function declare(...ids: string[]) {
  const app = new App();
  const charts = Object.fromEntries(ids.map((id) => [id, new Chart(app, id)]));
  for (const id of ids) FILL[id](charts[id]);
  return { app, ...charts } as any;
}

function orderOf(app: App) {
  app.charts[0].toJson();
  return app.charts.map(({ node }) => node.id);
}

test.each([
  'crds platform games',
  'crds games platform',
  'platform crds games',
  'platform games crds',
  'games crds platform',
  'games platform crds',
])('charts declared as "%s" come out as CRDs, platform, games', (ids) => {
  expect(orderOf(declare(...ids.split(' ')).app)).toEqual(['crds', 'platform', 'games']);
});

test('a chart with none of our kinds keeps its place', () => {
  expect(orderOf(declare('other', 'games', 'platform').app)).toEqual(['other', 'platform', 'games']);
});

test('the games stay after the platform when a later chart also depends on the platform', () => {
  const { app, platform, other } = declare('platform', 'games', 'other');
  other.addDependency(platform);
  expect(orderOf(app)).toEqual(['platform', 'games', 'other']);
});

test('an explicit chart dependency overrides the default order, and creates no cycle', () => {
  const { app, platform, games } = declare('platform', 'games');
  platform.addDependency(games);
  expect(orderOf(app)).toEqual(['games', 'platform']);
});

test('within one chart, a set declared before the platform is synthesised after it', () => {
  const chart = new Chart(new App(), 'all');
  addSet(chart);
  addPlatform(chart);
  const kinds = synth(chart).map(({ kind }) => kind);
  expect([kinds[0], kinds.at(-1)]).toEqual(['Namespace', 'GameServerSet']);
});

test('declaring the platform first adds no per-object dependencies, which would slow a large app down', () => {
  const { app, games } = declare('platform', 'games');
  synth(app);
  expect(games.node.findChild('set').node.dependencies).toEqual([]);
});

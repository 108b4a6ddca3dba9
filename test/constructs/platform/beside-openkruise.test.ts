import { App, Chart } from 'cdk8s';
import { AdvancedStatefulSet, ControllerImage, GamePlatform, GamePlatformCrds, ImagePullJob } from '../../../lib';
import { problemsOf } from '../../../lib/cli/manifests';

const image = ControllerImage.fromRegistry('registry.example.com/shardkit:1');
const beside = { image, besideOpenKruise: true };
const OURS = 'apps.shardkit.dev';
const THEIRS = 'apps.kruise.io';

function platformObjects(props: object): any[] {
  const chart = new Chart(new App(), 'platform');
  new GamePlatform(chart, 'platform', { monitoring: {}, networkPolicies: { metricsFrom: ['a'] }, ...props });
  return chart.toJson();
}

const groupsIn = (chart: Chart) =>
  chart
    .toJson()
    .flatMap(({ apiVersion, kind }) => (/^(StatefulSet|ImagePullJob)$/.test(kind) ? apiVersion.split('/')[0] : []));

test("the platform names neither OpenKruise's group nor its namespaces", () => {
  const mentions = (objects: any[]) =>
    JSON.stringify(objects).match(/"([a-z]+\.)?apps\.kruise\.io"|kruise-system|kruise-daemon-config/g);
  expect(mentions(platformObjects({ image }))).not.toBeNull();
  expect(mentions(platformObjects(beside))).toBeNull();
});

test('the workload kinds have the same schemas in either group, and no short name that OpenKruise has', () => {
  const crds = (props: object, group: string) =>
    platformObjects(props).flatMap(({ spec }) => (spec?.group === group ? spec : []));
  expect(crds(beside, OURS)).toHaveLength(6);
  expect(crds(beside, OURS).map(({ versions }) => versions.at(-1).schema)).toEqual(
    crds({ image }, THEIRS).map(({ versions }) => versions.find(({ storage }: any) => storage).schema),
  );
  expect(crds(beside, OURS).flatMap(({ names }) => names.shortNames ?? [])).toEqual([]);
});

test('GamePlatformCrds gives the CRDs of the platform that has the same prop', () => {
  const chart = new Chart(new App(), 'crds');
  new GamePlatformCrds(chart, 'crds', { besideOpenKruise: true });
  expect(chart.toJson()).toEqual(platformObjects(beside).filter(({ kind }) => kind === 'CustomResourceDefinition'));
  expect(() => new GamePlatformCrds(chart, 'other', { beside: true } as any)).toThrow(/^crds\/other: .*beside/);
});

test.each<any>([
  { rule: 'follow the platform of their app', platforms: [true], props: {}, group: OURS },
  { rule: "stay in OpenKruise's group with a standalone platform", platforms: [false], props: {}, group: THEIRS },
  { rule: "stay in OpenKruise's group with no platform", platforms: [], props: {}, group: THEIRS },
  { rule: 'take the prop with no platform', platforms: [], props: { besideOpenKruise: true }, group: OURS },
  { rule: 'put the prop before the platform', platforms: [true], props: { besideOpenKruise: false }, group: THEIRS },
])('workloads $rule, and pass validation', ({ platforms, props, group }) => {
  const app = new App();
  for (const besideOpenKruise of platforms) new GamePlatform(new Chart(app, 'p'), 'p', { image, besideOpenKruise });
  const chart = new Chart(app, 'games');
  new AdvancedStatefulSet(chart, 'lobby', { image: 'lobby:1', ...props });
  new ImagePullJob(chart, 'next', { image: 'lobby:2', ...props });
  expect(groupsIn(chart)).toEqual([group, group]);
  expect(problemsOf(chart.toJson().map((object) => ({ file: '', object, lineOf: () => 1 })))).toEqual([]);
});

test('validate checks a workload of our own group', () => {
  const object = { apiVersion: `${OURS}/v1beta1`, kind: 'StatefulSet', metadata: { name: 'lobby' }, spec: {} };
  expect(problemsOf([{ file: '', object, lineOf: () => 1 }])).not.toEqual([]);
});

test('a workload whose target is OpenKruiseGame is left to OpenKruise', () => {
  const chart = new Chart(new App(), 'all');
  new GamePlatform(chart, 'platform', beside);
  new AdvancedStatefulSet(chart, 'lobby', { image: 'lobby:1', target: 'OpenKruiseGame' });
  expect(groupsIn(chart)).toEqual([THEIRS]);
});

test('refuses a platform that comes after a workload which would have followed it', () => {
  const chart = new Chart(new App(), 'all');
  new AdvancedStatefulSet(chart, 'lobby', { image: 'lobby:1' });
  expect(() => new GamePlatform(chart, 'platform', beside)).toThrow(
    'all/lobby takes its besideOpenKruise from the platform, but was made before it',
  );
});

test("a workload requires besideOpenKruise when the app's platforms differ in it", () => {
  const app = new App();
  new GamePlatform(new Chart(app, 'eu'), 'platform', beside);
  new GamePlatform(new Chart(app, 'us'), 'platform', { image });
  expect(() => new ImagePullJob(new Chart(app, 'games'), 'next', { image: 'lobby:2' })).toThrow(
    'besideOpenKruise is required',
  );
});

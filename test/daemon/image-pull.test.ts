import fc from 'fast-check';
import { imageOf, nodeImageRefOf, nodeImageStatusOf, pullsOn } from '../../lib/api/image-pull';
import { planJob } from '../../lib/controllers/image-pull/policy/job-plan';
import { pruneNodeImage, withJob } from '../../lib/controllers/image-pull/policy/node-image';
import { preDownloadJobs } from '../../lib/controllers/image-pull/policy/pre-download';
import { credentialsFor, isSecretAllowedFor } from '../../lib/daemon/image-pull/credentials';
import { NOW, stored, time } from './objects';

const DIGEST = `sha256:${'a'.repeat(64)}`;
const job = (spec = {}, name = 'job', rest = {}) => stored(name, { spec: { image: 'game:1', ...spec }, ...rest });
const node = (name = 'n', labels = {}) => stored(name, { spec: {} }, { labels });
const assigned = (list: any, each = job()) => ({ ...list, spec: withJob(list, each, [], NOW) });
const reported = (list: any, phase: any) => ({
  ...list,
  status: nodeImageStatusOf(
    pullsOn(list).map((pull) => ({
      ...pull,
      status: { tag: pull.wanted.tag, version: pull.wanted.version, phase, completionTime: time() },
    })),
  ),
});
const plan = (each: any, nodes: any[], more = {}) =>
  planJob({ job: each, nodes, podNodes: new Set(['b']), missingSecrets: [], nowMs: NOW, ...more });

test.each([
  ['docker.io/library/redis', 'redis:latest'],
  ['index.docker.io/team/game:1', 'team/game:1'],
  ['docker.io/my.team/game:1', 'docker.io/my.team/game:1'],
  [`localhost:5000/game:1@${DIGEST}`, `localhost:5000/game@${DIGEST}`],
])('%s is pulled as %s', (image, pulled) => expect(imageOf(nodeImageRefOf(image))).toBe(pulled));

describe('a job', () => {
  const nodes = [node('c', { pool: 'x' }), node('b'), node('a', { pool: 'x' })];

  test.each([
    [{}, ['a']],
    [{ parallelism: 0 }, []],
    [{ parallelism: '9' }, ['a', 'b', 'c']],
    [{ parallelism: 9, selector: { matchLabels: { pool: 'x' } } }, ['a', 'c']],
    [{ parallelism: 9, selector: { names: ['c', 'absent'] } }, ['c']],
    [{ parallelism: 9, podSelector: {} }, ['b']],
    [{ image: 'constructor' }, ['a']],
  ])('with %j starts on %j', (spec, names) =>
    expect(plan(job(spec), nodes).start.map(({ metadata }) => metadata.name)).toEqual(names),
  );

  test('that matches no node completes, unless there is no daemon at all', () => {
    expect(plan(job({ selector: { names: [] } }), nodes).status).toMatchObject({
      desired: 0,
      message: 'job has completed',
    });
    const { completionTime, conditions } = plan(job(), []).status;
    expect([completionTime, conditions![0]!.reason]).toEqual([undefined, 'NoDaemon']);
  });

  test('that shares a tag with an earlier job pulls it again, and ignores the earlier result', () => {
    const second = job({}, 'second');
    const joined = assigned(reported(assigned(node()), 'Succeeded'), second);
    expect(joined.spec.images.game.tags).toMatchObject([
      { version: 1, ownerReferences: [{ name: 'job' }, { name: 'second' }] },
    ]);
    expect(plan(second, [joined]).status).toMatchObject({
      active: 1,
      succeeded: 0,
      message: 'job is running, no progress',
    });
  });

  test('never pulls on more nodes than its parallelism, and counts every node in the end', () => {
    const run = (parallelism: number, outcomes: boolean[]) => {
      const each = job({ parallelism });
      let lists = outcomes.map((_, index) => node(`n${index}`));
      for (;;) {
        const { start, status } = plan(each, lists);
        if (status.completionTime)
          return expect([status.succeeded, status.failed]).toEqual(
            [true, false].map((good) => outcomes.filter((is) => is === good).length),
          );
        lists = lists.map((list) => (start.includes(list) ? assigned(list, each) : list));
        const busy = lists.filter((list) => list.spec.images && !list.status);
        expect(busy.length).toBeLessThanOrEqual(parallelism);
        expect(status.active).toBe(busy.length);
        lists = lists.map((list, index) =>
          list === busy.at(-1) ? reported(list, outcomes[index] ? 'Succeeded' : 'Failed') : list,
        );
      }
    };
    fc.assert(fc.property(fc.integer({ min: 1, max: 4 }), fc.array(fc.boolean(), { minLength: 1 }), run), {
      seed: 1,
      numRuns: 30,
    });
  });
});

describe('a NodeImage', () => {
  const never = job({ completionPolicy: { type: 'Never' } });
  const limited = job({ completionPolicy: { activeDeadlineSeconds: 900 } });
  const DAY = 86_400;

  test.each([
    { rule: 'drops a tag whose job is gone', now: undefined, left: [] },
    {
      rule: 'drops a tag whose job was deleted and created again',
      now: stored('job', { spec: job().spec }, { uid: 'other' }),
      left: [],
    },
    { rule: 'drops a tag whose job wants another image', now: job({ image: 'game:2' }), left: [] },
    {
      rule: 'keeps a result until its job completes',
      now: job(),
      phase: 'Succeeded',
      after: 9 * DAY,
      left: ['Succeeded'],
    },
    {
      rule: "drops a completed job's tag after its TTL",
      now: job({}, 'job', { status: { completionTime: time() } }),
      phase: 'Succeeded',
      after: DAY,
      left: [],
    },
    {
      rule: 'keeps the tag of a never-ending job for about a day',
      made: never,
      now: never,
      phase: 'Succeeded',
      after: DAY - 601,
      left: ['Succeeded'],
    },
    {
      rule: 'drops the tag of a never-ending job after about a day, so that it is pulled again',
      made: never,
      now: never,
      phase: 'Succeeded',
      after: DAY + 600,
      left: [],
    },
    { rule: 'fails a tag that the daemon never acknowledged', now: job(), after: 600, left: ['Failed'] },
    { rule: 'waits for a slow pull', now: job(), phase: 'Pulling', after: DAY, left: ['Pulling'] },
    {
      rule: 'fails a pull ten minutes after its deadline',
      made: limited,
      now: limited,
      phase: 'Pulling',
      after: 1500,
      left: ['Failed'],
    },
  ])('$rule', ({ made = job(), now, phase, after = 0, left }: any) => {
    const list = phase ? reported(assigned(node(), made), phase) : assigned(node(), made);
    const { spec, pulls } = pruneNodeImage(list, () => now, NOW + after * 1000);
    expect(pulls.map(({ status }) => status?.phase)).toEqual(left);
    expect(Object.keys(spec.images ?? {})).toHaveLength(left.length);
  });
});

describe('credentials', () => {
  const base64 = (text: string) => Buffer.from(text).toString('base64');
  const secret = (keys: string[]) => ({
    data: {
      '.dockerconfigjson': base64(
        JSON.stringify({ auths: Object.fromEntries(keys.map((key) => [key, { username: key, password: 'p' }])) }),
      ),
    },
  });
  const keys = [
    '*.example.com',
    'reg.example.com',
    'https://reg.example.com/team',
    'reg.example.com:5000',
    'https://index.docker.io/v1/',
    '*',
  ];

  test.each([
    ['reg.example.com/team/game', ['https://reg.example.com/team', 'reg.example.com', '*.example.com']],
    ['reg.example.com:5000/game', ['reg.example.com:5000']],
    ['a.b.example.com/game', []],
    ['reg.example.com.example.org/game', []],
    ['redis', ['https://index.docker.io/v1/']],
  ])('for %s are those of %j', (image, expected) =>
    expect(credentialsFor(image, [secret(keys)]).map(({ username }) => username)).toEqual(expected),
  );

  test('are read from a .dockercfg with a BOM and an auth field, and an invalid Secret is skipped', () => {
    const legacy = { data: { '.dockercfg': base64(`\ufeff{"r.io": {"auth": "${base64('u:p:q')}"}}\r\n`) } };
    expect(credentialsFor('r.io/game', [{ data: { '.dockerconfigjson': base64('{') } }, {}, legacy])).toEqual([
      { username: 'u', password: 'p:q' },
    ]);
  });

  test('serve only the jobs that they were copied for', () => {
    const copy = { metadata: { annotations: { 'imagepulljobs.kruise.io/references': 'a/job,b/job' } } };
    const original = { metadata: { namespace: 'kruise-daemon-config' } };
    const tag = (namespace: string) => ({ tag: '1', ownerReferences: [{ namespace, name: 'job' }] });
    expect([
      isSecretAllowedFor(copy, tag('b')),
      isSecretAllowedFor(copy, tag('c')),
      isSecretAllowedFor(original, tag('c')),
      isSecretAllowedFor(original, tag('kruise-daemon-config')),
    ]).toEqual([true, false, false, true]);
  });
});

describe('pre-download for a rollout', () => {
  const revision = (name: string, game: object) =>
    stored(name, { data: { spec: { template: { spec: { containers: [{ name: 'game', ...game }] } } } } });
  const jobs = ({ replicas = 10, game = {}, annotations = {}, ...rollingUpdate }: any) => {
    const spec = {
      replicas,
      selector: {},
      updateStrategy: { rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible', ...rollingUpdate } },
    };
    return preDownloadJobs(
      stored('set', { spec }, { annotations }),
      revision('old', { image: 'g:1' }),
      revision('new', { image: 'g:2', ...game }),
    );
  };

  test.each([{ replicas: 3 }, { podUpdatePolicy: 'ReCreate' }, { maxUnavailable: '100%' }, { game: { args: ['x'] } }])(
    'is skipped with %j',
    (settings) => expect(jobs(settings)).toEqual([]),
  );

  test('asks the registry for a floating tag, which the node may have cached', () => {
    const policyOf = (image: string) => jobs({ game: { image } })![0].spec!.imagePullPolicy;
    expect(['g:latest', 'g', 'g:2'].map(policyOf)).toEqual(['Always', 'Always', undefined]);
  });

  test('waits for min-updated-ready-pods', () => {
    expect(jobs({ annotations: { 'apps.kruise.io/image-predownload-min-updated-ready-pods': '1%' } })).toBeUndefined();
  });

  test('takes its settings from the spec first, then from annotations', () => {
    const annotations = {
      'apps.kruise.io/image-predownload-parallelism': '9',
      'apps.kruise.io/image-predownload-timeout-seconds': '60',
    };
    expect(jobs({ annotations, inPlaceUpdateStrategy: { imagePreDownloadParallelism: '25%' } })).toMatchObject([
      { metadata: { name: 'new-game' }, spec: { image: 'g:2', parallelism: 3, pullPolicy: { timeoutSeconds: 60 } } },
    ]);
  });
});

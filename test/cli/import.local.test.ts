import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { programWith } from '../../scripts/api-reference/program';
import { cloudCases } from '../network/cloud-cases';
import { attempt, projectRoot } from '../support/commands';
import { useScratch } from '../support/image/scratch';
import { imported, objectsIn, synthesisOf } from '../support/imported';
import { networkBlock } from '../support/network-block';
import { shardkit } from '../support/shardkit';
import { randomObject, randomSet } from './random-manifests';

jest.setTimeout(120_000);

const scratch = useScratch();
const sample = (name: string) => readFileSync(join(__dirname, '../support/manifest-files', `${name}.yaml`), 'utf8');
const networks = cloudCases('1').map(({ set, type, conf }) => ({
  apiVersion: 'game.kruise.io/v1alpha1',
  kind: 'GameServerSet',
  metadata: { name: set },
  spec: {
    gameServerTemplate: { spec: { containers: [{ name: 'game', image: 'a' }] } },
    network: networkBlock(type, conf),
  },
}));

test('a hand-written manifest becomes typed props that synthesise the same object', async () => {
  const { code, stdout, stderr } = await shardkit(['import', '-'], { input: sample('survival') });
  expect([code, stderr]).toEqual([0, '']);
  expect(synthesisOf(stdout)).toEqual(objectsIn(sample('survival')));
  expect(stdout).toMatchSnapshot();
});

test('an export from a cluster is imported without the fields that the cluster added', () => {
  const [duel, ...others] = objectsIn(sample('exported'));
  const wanted = { ...duel, status: undefined };
  wanted.metadata = { name: 'duel', namespace: 'default' };
  wanted.spec.gameServerTemplate.metadata = {};
  const { program } = imported(sample('exported'));
  expect(synthesisOf(program)).toEqual([wanted, ...others]);
  expect(program).toMatchSnapshot();
});

test('a Fleet and its autoscaler become one set, and what is lost goes to standard error', async () => {
  const { code, stdout, stderr } = await shardkit(['import', 'fleet.yaml'], {
    cwd: scratch({ 'fleet.yaml': sample('fleet') }),
  });
  expect(code).toBe(0);
  expect(stderr).toContain('fleet.yaml:51: warning: FleetAutoscaler/skirmish-buffer: spec.sync: has no equivalent');
  expect(synthesisOf(stdout)).toMatchObject([
    { metadata: { name: 'skirmish' }, spec: { shardkit: { autoscaling: { idle: '20%' } } } },
  ]);
  expect(stdout).toMatchSnapshot();
});

test('every cloud network type survives the round trip', () => {
  const { program, problems } = imported(networks);
  expect(problems).toEqual([]);
  expect(synthesisOf(program)).toEqual(networks);
});

test('backup settings become the backup prop, and survive the round trip', () => {
  const backup = {
    repositorySecret: 'worlds',
    schedule: '0 4 * * *',
    timeZone: 'Europe/Berlin',
    retention: { daily: 7 },
    before: ['save-off'],
    after: ['save-on'],
    timeoutSeconds: 600,
    resources: { limits: { memory: '1Gi' } },
  };
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const gameServerTemplate = {
    spec: { containers: [{ name: 'game', image: 'a', volumeMounts: [{ name: 'data', mountPath: '/data' }] }] },
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }],
  };
  const wanted = {
    apiVersion: 'game.kruise.io/v1alpha1',
    kind: 'GameServerSet',
    metadata: { name: 'realm' },
    spec: { gameServerTemplate, shardkit: { backup } },
  };
  const { program } = imported([wanted]);
  expect(program).toMatch(/^ {2}backup: {[^]*timeout: Duration\./m);
  expect(synthesisOf(program)).toEqual([wanted]);
});

test('an invalid manifest prints no program', async () => {
  const outcome = await shardkit(['import', '-'], { input: sample('survival').replace('replicas: 3', 'replicas: x') });
  expect(outcome).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(/^<stdin>:21: error: /) });
});

test('the programs compile, and prettier leaves them as they are', async () => {
  const random = [randomSet, randomObject].flatMap((objects) => fc.sample<object>(objects, { seed: 11, numRuns: 25 }));
  const inputs = [
    ...['survival', 'exported', 'fleet'].map(sample),
    sample('survival').replace('args:', 'argv:'),
    networks,
    ...random.map((object) => [object]),
  ];
  const files = inputs.map((input, index): [string, string] => [`imported-${index}.ts`, imported(input).program]);
  const folder = scratch(Object.fromEntries(files));
  const prettier = [
    require.resolve('prettier/bin/prettier.cjs'),
    '--config',
    join(projectRoot, '.prettierrc.json'),
    '--write',
    '.',
  ];
  const formatting = attempt(process.execPath, prettier, { cwd: folder });

  const inProject = new Map(files.map(([name, text]) => [join(projectRoot, name), text]));
  const compiler = programWith(inProject);
  const errors = [...inProject.keys()].flatMap((path) =>
    ts.getPreEmitDiagnostics(compiler, compiler.getSourceFile(path)),
  );
  expect(
    errors.map(({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`),
  ).toEqual([]);

  expect(await formatting).toMatchObject({ code: 0, stdout: expect.stringContaining('imported-0.ts') });
  for (const [name, text] of files) expect(text).toBe(readFileSync(join(folder, name), 'utf8'));
});

import fc from 'fast-check';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { lintPodSpec, lintWorkload } from '../../../lib/api/pod-template/lint';
import { errorsOf } from '../../../lib/api/schema/validate';
import { formatFieldError } from '../../../lib/support/field-error';
import { ACCEPTED, DOUBTED, REFUSED } from './lint-cases';

function findings(pod: any) {
  const { errors, warnings } = lintPodSpec(pod);
  return { errors: errors.map(formatFieldError), warnings: warnings.map(formatFieldError) };
}

const setOf = (gameServerTemplate: any) => ({ kind: 'GameServerSet', spec: { gameServerTemplate } });

test.each(REFUSED)('refuses %s', (_rule, pod, finding) => {
  expect(findings(pod)).toEqual({ errors: [expect.stringContaining(finding)], warnings: [] });
});

test.each(DOUBTED)('warns of %s', (_rule, pod, finding) => {
  expect(findings(pod)).toEqual({ errors: [], warnings: [expect.stringContaining(finding)] });
});

test.each(ACCEPTED)('accepts %s', (_rule, pod) => {
  expect(findings(pod)).toEqual({ errors: [], warnings: [] });
});

test('knows the volumes that the controllers add, and checks the claims', () => {
  const volumeMounts = ['world', 'shardkit-server'].map((name) => ({ name, mountPath: `/${name}` }));
  const template = { spec: { containers: [{ name: 'game', image: 'game:1', volumeMounts }] } };
  const claim = (storage: string) => ({
    metadata: { name: 'world' },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
  });
  expect(lintWorkload(setOf({ ...template, volumeClaimTemplates: [claim('1Gi')] })).errors).toEqual([]);

  const statefulSet = { kind: 'StatefulSet', spec: { template, volumeClaimTemplates: [claim('1GB')] } };
  expect(lintWorkload(statefulSet).errors.map(formatFieldError)).toEqual([
    expect.stringContaining('spec.template.spec.containers[0].volumeMounts[1].name: "shardkit-server"'),
    expect.stringContaining('spec.volumeClaimTemplates[0].spec.resources.requests.storage: must be a size above zero'),
  ]);
});

test('never throws, whatever a field holds', () => {
  const paths = (value: any, path: string[] = []): string[][] =>
    value && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[...path, key], ...paths(value[key], [...path, key])])
      : [];
  const pods = [...REFUSED, ...DOUBTED, ...ACCEPTED].map(([, pod]) => pod);
  const damage = fc.property(fc.constantFrom(...pods), fc.nat(), fc.jsonValue({ maxDepth: 1 }), (sound, pick, junk) => {
    const pod = JSON.parse(JSON.stringify(sound));
    const path = paths(pod)[pick % paths(pod).length]!;
    path.slice(0, -1).reduce((value, key) => value[key], pod)[path.at(-1)!] = junk;
    const set = setOf({ spec: pod });
    if (errorsOf(GameServerSets, set).length === 0) expect(lintWorkload(set).errors).toBeInstanceOf(Array);
  });
  fc.assert(damage, { seed: 1, numRuns: 1500 });
});

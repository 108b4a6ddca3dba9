import { namespaceIdsOf, withNamespaceIds } from '../../../lib/api/platform/openshift';
import { differenceWithDefaults, mirrored, withPodDefaults } from '../../../lib/api/platform/pod-defaults';
import { imagesPatch } from '../../../lib/controllers/game-server/policy/overrides';

const mirrors = { registryMirrors: { 'docker.io': 'ghcr.io/corp/hub', 'ghcr.io': 'cache.example.com:5000' } };
const podOf = (container: object, metadata = {}) => ({
  metadata,
  spec: { containers: [{ name: 'game', image: 'game:1', ...container }] },
});

test.each([
  ['busybox:1', 'ghcr.io/corp/hub/library/busybox:1'],
  ['index.docker.io/itzg/minecraft', 'ghcr.io/corp/hub/itzg/minecraft'],
  [`ghcr.io/a/b@sha256:${'0'.repeat(64)}`, `cache.example.com:5000/a/b@sha256:${'0'.repeat(64)}`],
  ['ghcr.io/corp/hub/library/busybox:1', 'ghcr.io/corp/hub/library/busybox:1'],
  ['registry.example.com/arena:2', 'registry.example.com/arena:2'],
  ['Not An Image', 'Not An Image'],
])('%s is pulled as %s', (image, wanted) => expect(mirrored(image, mirrors)).toBe(wanted));

test.each([
  {
    rule: 'a container with none gets both',
    own: undefined,
    wanted: { requests: { cpu: '100m' }, limits: { cpu: '1' } },
  },
  { rule: 'its own limit stays its request', own: { limits: { cpu: '50m' } }, wanted: { limits: { cpu: '50m' } } },
  {
    rule: 'a limit is never below its request',
    own: { requests: { cpu: '4' } },
    wanted: { requests: { cpu: '4' }, limits: { cpu: '4' } },
  },
  {
    rule: 'other resources stay',
    own: { limits: { memory: '1Gi' } },
    wanted: { requests: { cpu: '100m' }, limits: { cpu: '1', memory: '1Gi' } },
  },
])('default resources: $rule', ({ own, wanted }) => {
  const defaults = { resources: { requests: { cpu: '100m' }, limits: { cpu: '1' } } };
  expect(withPodDefaults(podOf({ resources: own }), defaults).spec.containers[0].resources).toEqual(wanted);
});

test("a pod's own label wins, and the default returns when an update removes it", () => {
  const defaults = { labels: { team: 'games', site: 'eu' } };
  expect(withPodDefaults(podOf({}, { labels: { team: 'red' } }), defaults).metadata.labels).toEqual({
    team: 'red',
    site: 'eu',
  });
  expect(differenceWithDefaults({ path: [], kind: 'labels', key: 'team', value: null }, defaults)).toMatchObject({
    value: 'games',
  });
});

test("adding, changing or removing a mirror leaves a server's own image running", () => {
  const override = new Map([['game', 'game:1']]);
  const settings = [{}, mirrors, { registryMirrors: { 'docker.io': 'other.example.com' } }];
  for (const before of settings) {
    const pod = withPodDefaults(podOf({}), before);
    for (const after of settings) expect(imagesPatch(pod, override, after)).toBeUndefined();
    expect(imagesPatch(pod, new Map([['game', 'game:2']]), mirrors).spec.containers).toEqual([
      { name: 'game', image: 'ghcr.io/corp/hub/library/game:2' },
    ]);
  }
});

describe('on OpenShift', () => {
  const idsOf = (range: string) =>
    namespaceIdsOf({ metadata: { annotations: { 'openshift.io/sa.scc.uid-range': range } } });

  test.each([
    { rule: 'a user outside the range is replaced', user: 1000, wanted: 5000 },
    { rule: 'a user inside it stays', user: 5099, wanted: 5099 },
    { rule: 'the user just past it is replaced', user: 5100, wanted: 5000 },
    { rule: 'root stays', user: 0, wanted: 0 },
    {
      rule: 'a pod that names its SCC stays',
      user: 1000,
      wanted: 1000,
      annotations: { 'openshift.io/required-scc': 'nonroot-v2' },
    },
  ])('$rule', ({ user, wanted, annotations }) => {
    for (const range of ['5000/100', '5000-5099']) {
      const pod = withNamespaceIds(podOf({ securityContext: { runAsUser: user } }, { annotations }), idsOf(range));
      expect(pod.spec.containers[0].securityContext.runAsUser).toBe(wanted);
    }
  });
});

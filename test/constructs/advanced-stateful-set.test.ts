import { AdvancedStatefulSet, type AdvancedStatefulSetProps } from 'shardkit';
import { newChart } from './charts';

function lobby(props: AdvancedStatefulSetProps = {}) {
  const chart = newChart();
  new AdvancedStatefulSet(chart, 'lobby', { ...(!props.template && { image: 'lobby:1' }), ...props });
  return chart.toJson();
}

const template = { metadata: { labels: { tier: 'a' } }, spec: { containers: [{ name: 'a', image: 'a' }], future: 1 } };
const selector = { matchExpressions: [{ key: 'tier', operator: 'Exists' }] };

test('an image alone gives a set that updates in place, and its headless Service', () => {
  const matchLabels = { 'app.kubernetes.io/name': 'lobby' };
  const [service, set] = lobby();
  expect(service).toMatchObject({ metadata: { name: 'lobby' }, spec: { clusterIP: 'None', selector: matchLabels } });
  expect(set).toEqual({
    apiVersion: 'apps.kruise.io/v1beta1',
    kind: 'StatefulSet',
    metadata: { name: 'lobby', namespace: 'play' },
    spec: {
      selector: { matchLabels },
      serviceName: 'lobby',
      shardkit: { defaultPullPolicy: 'ByTag' },
      template: expect.any(Object),
      updateStrategy: { rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible' } },
    },
  });
});

test('each field that only a StatefulSet has can be set with a prop', () => {
  const [, { spec }] = lobby({
    selector: { matchLabels: { app: 'chat' } },
    serviceName: 'chat',
    podManagementPolicy: 'Parallel',
    firstOrdinal: 1,
    reservedOrdinals: ['2-4'],
    heldOrdinals: [5],
    scaleStrategy: { maxUnavailable: 3 },
    updatePriority: { byWeights: [{ weight: 9, selector }] },
    storage: { size: '1Gi', path: '/data' },
    storageUpdate: 'OnPodRollingUpdate',
    revisionHistoryLimit: 2,
  });
  expect(spec).toMatchObject({
    selector: { matchLabels: { app: 'chat' } },
    template: { metadata: { labels: { app: 'chat' } } },
    serviceName: 'chat',
    podManagementPolicy: 'Parallel',
    ordinals: { start: 1 },
    reserveOrdinals: ['2-4'],
    shardkit: { heldOrdinals: [5] },
    scaleStrategy: { maxUnavailable: 3 },
    volumeClaimTemplates: [{ metadata: { name: 'data' } }],
    volumeClaimUpdateStrategy: { type: 'OnPodRollingUpdate' },
    revisionHistoryLimit: 2,
  });
  expect(spec.updateStrategy.rollingUpdate).toEqual({
    podUpdatePolicy: 'InPlaceIfPossible',
    unorderedUpdate: { priorityStrategy: { weightPriority: [{ weight: 9, matchSelector: selector }] } },
  });
});

test('without defaults, a manifest is reproduced field for field', () => {
  expect(lobby({ template, selector, defaults: false }).map(({ spec }) => spec)).toStrictEqual([
    { selector, template },
  ]);
});

test('a verbatim template without the readiness gate is not updated in place', () => {
  const [, { spec }] = lobby({ template, selector: { matchLabels: { tier: 'a' } } });
  expect([spec.template, spec.updateStrategy]).toEqual([template, undefined]);
});

test.each<[props: any, message: string]>([
  [{ template }, 'template.metadata.labels do not match spec.selector'],
  [{ template, selector }, 'selector has no matchLabels for a Service'],
  [
    { updateStrategy: { maxUnavailable: 2 } },
    'updateStrategy.maxUnavailable must be 1 unless podManagementPolicy is Parallel',
  ],
  [{ updatePriority: { byLabels: ['rank'] } }, 'updatePriority needs podManagementPolicy: Parallel'],
  [{ updatePriority: { byLabels: ['rank'] }, updateStrategy: { type: 'OnDelete' } }, 'updatePriority has no meaning'],
  [{ firstOrdinal: -1 }, 'firstOrdinal must be 0 or more'],
  [{ heldOrdinals: [1], target: 'OpenKruiseGame' }, "heldOrdinals needs shardkit's controllers"],
  [{ network: {} }, 'network is not a known prop'],
])('refuses %#', (props, message) => {
  expect(() => lobby(props)).toThrow(`games/lobby: ${message}`);
});

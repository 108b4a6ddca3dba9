import { stringify } from 'yaml';
import { parseManifests, problemsOf } from '../../../lib/cli/manifests';
import { formatFieldError } from '../../../lib/support/field-error';
import { arena, workload } from '../../support/plan-cases';

const validated = (object: object) =>
  problemsOf(parseManifests(stringify(object), 'f.yaml').manifests).map(
    (one) => `${one.severity} ${formatFieldError(one)}`,
  );

const ORDER = 'apps.kruise.io/container-launch-priority';
const PRIORITY = 'KRUISE_CONTAINER_PRIORITY';
const PARALLELISM = 'apps.kruise.io/image-predownload-parallelism';
const variable = (name: string, value = '1') => ({ env: [{ name, value }] });
const annotated = (annotations: object, more = {}) => arena({ template: { metadata: { annotations } }, ...more });
const marked = (set: any, metadata: object) => ({ ...set, metadata: { ...set.metadata, ...metadata } });
const withInit = (set: any, more: object) => {
  set.spec.gameServerTemplate.spec.initContainers = [{ name: 'init', image: 'init:1', ...more }];
  return set;
};

// prettier-ignore
test.each<[string, object, RegExp]>([
  ['a sidecar terminator', arena({ sidecar: variable('KRUISE_TERMINATE_SIDECAR_WHEN_JOB_EXIT') }), /^warning spec.gameServerTemplate.spec.containers\[1\].env\[0\]: KRUISE_TERMINATE\w+ is an OpenKruise variable that shardkit ignores here; remove it/],
  ['an unknown variable in a StatefulSet', workload({ game: variable('KRUISE_NEW') }), /^warning spec.template.*KRUISE_NEW/],
  ['a misspelt variable', arena({ game: variable('KRUISE_CONTAINER_PRIORTY') }), /^warning .*did you mean "KRUISE_CONTAINER_PRIORITY"/],
  ['a priority on an init container', withInit(arena(), variable(PRIORITY)), /^warning .*initContainers\[0\].*start as listed/],
  ['an unknown annotation', annotated({ 'new.apps.kruise.io/x': 'a' }), /^warning .*annotations\["new.apps.kruise.io\/x"\]: is an OpenKruise annotation/],
  ['a label', arena({ labels: { 'pub.kruise.io/no-protect': 'true' } }), /^warning .*OpenKruise label.*spec.shardkit.protection/],
  ['persistent pod state', marked(workload(), { annotations: { 'kruise.io/auto-generate-persistent-pod-state': 'true' } }), /^warning metadata.*give it a volume/],
  ['pre-download on a GameServerSet', marked(arena(), { annotations: { [PARALLELISM]: '2' } }), /^warning .*inPlaceUpdateStrategy/],
  ['the order annotation on the set', marked(arena(), { annotations: { [ORDER]: 'Ordered' } }), /^warning .*of the pod template/],
  ['a priority that is no number', arena({ game: variable(PRIORITY, 'high') }), /^error .*env\[0\]: KRUISE_CONTAINER_PRIORITY must be a whole number/],
  ['a priority out of range', arena({ game: variable(PRIORITY, '-2147483648') }), /^error .*must be a whole number/],
  ['a priority from elsewhere', arena({ game: { env: [{ name: PRIORITY, valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] } }), /^error .*given as its value/],
  ['an unknown order', annotated({ [ORDER]: 'ordered' }), /^error .*must be Ordered, got "ordered"/],
  ['two orders that disagree', annotated({ [ORDER]: 'Ordered' }, { sidecar: variable(PRIORITY) }), /^error .*moves "sidecar" ahead/],
  ['a network type that is missing', arena({ network: { networkType: 'AlibabaCloud-AutoNLBs-V3' } }), /^error spec.network.networkType: .* is an OpenKruiseGame network type that shardkit lacks/],
])('validate reports %s', (_, object, problem) => expect(validated(object)).toEqual([expect.stringMatching(problem)]));

const held = { 'game.kruise.io/hold': 'true' };

test.each<[string, object]>([
  ['a start order', annotated({ [ORDER]: 'Ordered' }, { game: variable(PRIORITY) })],
  [
    'keys of others',
    annotated({ 'notkruise.io/x': 'a', 'example.com/kruise.io': 'z' }, { game: variable('MY_KRUISE_X') }),
  ],
  ["a hook's label", arena({ labels: held, lifecycle: { preDelete: { labelsHandler: held } } })],
  ['pre-download on a StatefulSet', marked(workload(), { annotations: { [PARALLELISM]: '2' } })],
  ['delete protection', marked(workload(), { labels: { 'policy.kruise.io/delete-protection': 'Always' } })],
])('validate accepts %s', (_, object) => expect(validated(object)).toEqual([]));

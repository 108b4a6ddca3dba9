import { CLUSTER_KINDS, CLUSTERS } from '../../api/platform/clusters';
import { type PodDefaults, podDefaultsSchema, type PodEnvironment } from '../../api/platform/pod-defaults';
import { parsedJson } from '../../support/json';
import { flag, type Flag, type FlagValues } from './flags';

export const podDefaultsFlag: Flag<PodDefaults> = {
  help: 'JSON with the labels, annotations, registryMirrors and resources that every pod gets.',
  default: '{}',
  parse(text) {
    const { data } = podDefaultsSchema.safeParse(parsedJson(text));
    if (!data) throw new Error('must be a JSON object of labels, annotations, registryMirrors and resources');
    return data;
  },
};

export const podEnvironmentFlags = {
  cluster: flag.oneOf(CLUSTER_KINDS, 'The kind of cluster.'),
  'pod-defaults': podDefaultsFlag,
};

export function podEnvironmentOf(flags: FlagValues<typeof podEnvironmentFlags>): PodEnvironment {
  return { cluster: CLUSTERS[flags.cluster], podDefaults: flags['pod-defaults'] };
}

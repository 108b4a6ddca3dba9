import type { Part } from '../workload/part';

/**
 * Gives containers Kubernetes' default pull policy, where a plain manifest's is Always. It is not written into the
 * template, whose change would restart the servers.
 */
export const pullPolicy: Part<
  object,
  { shardkit?: { defaultPullPolicy?: 'Always' | 'ByTag' | undefined } | undefined }
> = {
  fields: {},
  spec: (_, { defaults, target }, pod) =>
    defaults && target === 'shardkit' && pod.spec?.containers?.some(({ imagePullPolicy }) => !imagePullPolicy)
      ? { shardkit: { defaultPullPolicy: 'ByTag' } }
      : undefined,
};

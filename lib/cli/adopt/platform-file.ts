// Reads the platform's manifests, and compares them with the OpenKruiseGame install that they replace.
import type { Deployment } from 'kubernetes-types/apps/v1';
import type { ConfigMap } from 'kubernetes-types/core/v1';
import { posix } from 'node:path';
import type { Stored } from '../../api/kubernetes/object';
import { ConfigMaps } from '../../api/kubernetes/resources';
import { GAME_MANAGER } from '../../api/platform/game-manager';
import { PROVIDER_CONFIG_PATH } from '../../api/platform/process';
import { describeRange, type ProviderConfig, RANGE_NAMES } from '../../network/config';
import { parseProviderConfig } from '../../network/config-file';
import type { Kube } from '../../runtime/kube/client';
import { sameJson } from '../../support/equality';
import { oneLine, UsageError } from '../common/failure';
import type { Manifest } from '../manifests';
import { modeOfPlatform } from '../operations/installation';

const FILE = posix.basename(PROVIDER_CONFIG_PATH);
const OPENKRUISE_GAME_CONFIG = 'kruise-game-manager-config';

export function providerConfigIn(platform: readonly Manifest[], path: string): ProviderConfig {
  const { object } =
    platform.find(
      ({ object }) => object.kind === ConfigMaps.kind && object.metadata?.name === GAME_MANAGER.configMap,
    ) ?? {};
  const text = (object as ConfigMap | undefined)?.data?.[FILE];
  if (typeof text !== 'string' || !modeOfPlatform(platform)?.besideOpenKruise) {
    throw new UsageError(
      `${path}: holds no platform with besideOpenKruise; write one with shardkit platform --beside-openkruise`,
    );
  }
  return parseProviderConfig(Buffer.from(text));
}

/** The differences that apply to every set. */
export async function clusterDifferences(
  kube: Kube,
  manager: Stored<Deployment>,
  ours: ProviderConfig,
): Promise<string[]> {
  const { namespace, labels, annotations } = manager.metadata;
  const isSynced = Object.keys({ ...labels, ...annotations }).some((key) => /argoproj\.io\/|fluxcd\.io\//.test(key));
  const clusterWide = isSynced
    ? [
        'Argo CD or Flux would put OpenKruiseGame back, and shardkit would then stand down; first remove it there, without pruning',
      ]
    : [];
  const text = (await kube.get(ConfigMaps, { namespace, name: OPENKRUISE_GAME_CONFIG }))?.data?.[FILE];
  try {
    const theirs = parseProviderConfig(Buffer.from(text ?? ''));
    const changed = RANGE_NAMES.filter((name) => !sameJson(theirs.portRanges[name], ours.portRanges[name]));
    return [
      ...clusterWide,
      ...changed.map(
        (name) =>
          `New servers get their ports from the platform's ${describeRange(name, ours.portRanges[name])}, ` +
          `where OpenKruiseGame has ${JSON.stringify(theirs.portRanges[name])}`,
      ),
    ];
  } catch (error) {
    return [
      ...clusterWide,
      `The port ranges in ${namespace}/${OPENKRUISE_GAME_CONFIG} were not compared: ${oneLine(error)}`,
    ];
  }
}

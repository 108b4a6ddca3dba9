// A server's persistent volumes: those made from claim templates, and those on existing claims.
import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import type { GameServerSetSpec } from './schema';

export interface ExistingClaim {
  readonly volume: string;
  readonly claimName: string;
}

export function existingClaimsOf({ shardkit }: GameServerSetSpec): readonly ExistingClaim[] {
  return shardkit?.existingClaims ?? [];
}

/** The names of the persistent volumes that have a file system. */
export function persistentVolumesOf(spec: GameServerSetSpec): string[] {
  const templates = spec.gameServerTemplate?.volumeClaimTemplates ?? [];
  const made = templates.filter((claim) => claim?.spec?.volumeMode !== 'Block');
  const existing = existingClaimsOf(spec).map(({ volume }) => volume);
  return [...new Set([...made.map((claim) => claim?.metadata?.name ?? ''), ...existing])];
}

export function claimNameOf(spec: GameServerSetSpec, volume: string, server: string): string {
  return existingClaimsOf(spec).find((one) => one.volume === volume)?.claimName ?? `${volume}-${server}`;
}

/** The set's pod template with its existing claims as volumes. Another claim is then a new revision. */
export function templateWithClaims(spec: GameServerSetSpec): PodTemplateSpec | undefined {
  const { gameServerTemplate: template } = spec;
  const added = existingClaimsOf(spec).map(({ volume, claimName }) => ({
    name: volume,
    persistentVolumeClaim: { claimName },
  }));
  if (!template?.spec || added.length === 0) return template;
  return { ...template, spec: { ...template.spec, volumes: [template.spec.volumes ?? [], added].flat() } };
}

import type { GameServerSetSpec } from './kinds/game-server-set';

export function persistentVolumesOf({ gameServerTemplate: template }: GameServerSetSpec): string[] {
  const made = (template?.volumeClaimTemplates ?? []).filter((claim) => claim?.spec?.volumeMode !== 'Block');
  return made.map((claim) => claim?.metadata?.name ?? '');
}

export function claimNameOf(spec: GameServerSetSpec, volume: string, server: string): string {
  return spec && `${volume}-${server}`;
}

import type { VNode } from 'preact';
import { useValue } from '../data/observable';
import { isCurrent } from '../data/rights';
import { outage, useFleet } from '../data/watch';
import type { Row } from '../model/fleet';
import { impactOn } from '../model/impact';
import { Notice } from '../parts/messages';

/** It follows the count for as long as the dialog is open. */
export function ImpactNotice({ servers, waits }: { servers: readonly Row[]; waits?: boolean }): VNode {
  const fleet = useFleet();
  useValue(outage);
  const { harmless, text } = impactOn(
    servers.flatMap(({ key }) => fleet.server(key) ?? []),
    isCurrent,
  );
  return (
    <Notice tone={harmless ? 'good' : 'warning'} icon="player" title={text} role="status">
      {waits && !harmless && <p>The set is protected: a server in use is given time to empty first.</p>}
    </Notice>
  );
}

import type { VNode } from 'preact';
import type { CommandType } from '../../protocol';
import type { Address } from '../../server/contract';
import { may, obstacleAt } from '../data/rights';
import { Button } from '../parts/button';
import type { IconName } from '../parts/icon';
import { openDialog } from './dialog';

interface OfferProps {
  readonly command: CommandType;
  readonly on: readonly Address[];
  readonly icon: IconName;
  readonly look?: 'primary';
  readonly dialog: VNode;
  readonly children: string;
}

/** The button of an action. It is absent without the role, and disabled while none of its targets can be reached. */
export function Offer({ command, on, icon, look, dialog, children }: OfferProps): VNode | null {
  const first = on.find((target) => may(command, target));
  if (!first) return null;
  const possible = on.some((target) => !obstacleAt(target) && may(command, target));
  return (
    <Button
      icon={icon}
      look={look}
      obstacle={possible ? undefined : obstacleAt(first)}
      onClick={() => openDialog(dialog)}
    >
      {children}
    </Button>
  );
}

import type { VNode } from 'preact';
import type { CommandType } from '../../protocol';
import type { ObjectAddress } from '../../server/contract';
import { Button } from '../components/button';
import type { IconName } from '../components/icon';
import { disabledReasonFor, mayRun } from '../data/permissions';
import { openDialog } from './dialog';

interface ActionButtonProps {
  readonly command: CommandType;
  readonly targets: readonly ObjectAddress[];
  readonly icon: IconName;
  readonly look?: 'primary';
  readonly dialog: VNode;
  readonly children: string;
}

/** Opens an action's dialog. It is hidden without the role, and disabled while none of its targets is reachable. */
export function ActionButton({ command, targets, icon, look, dialog, children }: ActionButtonProps): VNode | null {
  const first = targets.find((target) => mayRun(command, target));
  if (!first) return null;
  const possible = targets.some((target) => !disabledReasonFor(target) && mayRun(command, target));
  return (
    <Button
      icon={icon}
      look={look}
      disabledReason={possible ? undefined : disabledReasonFor(first)}
      onClick={() => openDialog(dialog)}
    >
      {children}
    </Button>
  );
}

import type { ManagerDefinition } from '../../api/platform/process';
import { registerInlineCode, retireEarlierRelease } from '../../controllers/platform';
import type { Manager } from '../../runtime/manager';
import type { StandDown } from '../../runtime/stand-down';
import type { Flags, FlagValues } from './flags';
import { electionOf, managerFlags, type ManagerFlagValues } from './manager-flags';
import { runProcess } from './run-process';
import { serveWebhooks } from './webhooks';

export { flag } from './flags';

/** Runs a manager until it is told to stop. `setup` registers its controllers; `ownFlags` adds to the common flags. */
export function runManager<F extends Flags = Record<never, never>>(
  definition: ManagerDefinition,
  setup: (manager: Manager, flags: FlagValues<F> & ManagerFlagValues, standDown: StandDown) => void | Promise<void>,
  ownFlags?: F,
): void {
  runProcess({
    entry: definition.entry,
    namespace: definition.namespace,
    rivals: definition.rivals,
    flags: { ...managerFlags(definition), ...(ownFlags as object) },
    election: (flags, ownNamespace) => electionOf(definition.lease, flags, ownNamespace),
    setup: async (manager, flags, _connection, standDown) => {
      retireEarlierRelease(manager, standDown);
      registerInlineCode(manager);
      await setup(manager, flags as FlagValues<F> & ManagerFlagValues, standDown);
      return { ready: serveWebhooks(manager, definition, flags, standDown) };
    },
  });
}

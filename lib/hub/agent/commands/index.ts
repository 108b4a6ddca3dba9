import type { Command, CommandOf, CommandResult, CommandType } from '../../protocol';
import { allocate } from './allocate';
import { createDedicated, deleteDedicated } from './dedicated';
import type { Errand } from './errand';
import { restartServers, updateServers } from './servers';
import { pauseOrResume, rollBack, scale, stopOrStart } from './sets';
import { backUp, restore } from './worlds';

type Handlers = { [T in CommandType]: (command: CommandOf<T>, errand: Errand) => Promise<CommandResult<T>> };

const HANDLERS: Handlers = {
  updateServers,
  restartServers,
  scale,
  pause: pauseOrResume,
  resume: pauseOrResume,
  rollBack,
  backUp,
  restore,
  allocate,
  createDedicated,
  stop: stopOrStart,
  start: stopOrStart,
  deleteDedicated,
};

export function carryOut(command: Command, errand: Errand): Promise<unknown> {
  return HANDLERS[command.type](command as never, errand);
}

import { GAME_MANAGER } from './game-manager';
import { WORKLOAD_MANAGER } from './workload-manager';

export const MANAGERS = [WORKLOAD_MANAGER, GAME_MANAGER];

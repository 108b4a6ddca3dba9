// Worked examples of scaling. The unit tier runs them through the rules, and the cluster tier through the managers.

export interface Step {
  replicas?: number;
  reserve?: (number | string)[];
  strategy?: 'General' | 'ReserveIds';
  /** Set on the servers first, by id. */
  servers?: Record<number, { opsState?: string; deletionPriority?: number | string }>;
}

export interface Example {
  rule: string;
  /** The first makes the set. */
  steps: Step[];
  running: number[];
  holes: number[];
  /** The spec's reserve list and replicas afterwards, where the manager writes them. */
  reserve?: (number | string)[];
  replicas?: number;
}

const upTo = (last: number, first = 0) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const waiting = { opsState: 'WaitToBeDeleted' };
const allocated = { opsState: 'Allocated' };
const maintaining = { opsState: 'Maintaining' };

const only126: Step[] = [{ replicas: 7 }, { replicas: 3, servers: { 0: waiting, 3: waiting, 4: waiting, 5: waiting } }];
const reserving25: Step[] = [{ replicas: 7 }, { reserve: [2, 5], servers: { 2: maintaining } }];
const reservedByScaling: Step[] = [
  { replicas: 9, strategy: 'ReserveIds' },
  { replicas: 5, servers: { 2: waiting, 3: waiting, 4: waiting } },
];

// prettier-ignore
export const SCALING_EXAMPLES: Example[] = [
  { rule: 'a new set takes the lowest free ids', steps: [{ replicas: 6, reserve: [1, '4-7'] }],
    running: [0, 2, 3, 8, 9, 10], holes: [] },
  { rule: 'the highest id is removed first', steps: [{ replicas: 9 }, { replicas: 6 }], running: upTo(5), holes: [6, 7, 8] },
  { rule: 'opsState outranks the id',
    steps: [{ replicas: 7 }, { replicas: 4, servers: { 0: waiting, 5: allocated, 6: maintaining } }],
    running: [1, 2, 5, 6], holes: [0, 3, 4] },
  { rule: 'opsState outranks the priority',
    steps: [{ replicas: 6 }, { replicas: 3, servers: {
      0: { deletionPriority: 7 }, 1: waiting, 2: { deletionPriority: '30' }, 5: { ...allocated, deletionPriority: 900 } } }],
    running: [3, 4, 5], holes: [0, 1, 2] },
  { rule: 'a custom opsState ranks as None, and Allocated does not prevent removal',
    steps: [{ replicas: 6 }, { replicas: 2, servers: {
      0: { ...allocated, deletionPriority: 5 }, 1: { ...maintaining, deletionPriority: 99 }, 2: allocated,
      3: { opsState: 'Draining' }, 4: maintaining, 5: allocated } }],
    running: [1, 4], holes: [0, 2, 3, 5] },
  { rule: 'the lowest holes are filled first', steps: [...only126, { replicas: 5 }], running: [0, 1, 2, 3, 6], holes: [4, 5] },
  { rule: 'the range grows once the holes are filled', steps: [...only126, { replicas: 9 }], running: upTo(8), holes: [] },
  { rule: 'reserving alone replaces servers', steps: reserving25, running: [0, 1, 3, 4, 6, 7, 8], holes: [] },
  { rule: 'a reserved id is removed before any other',
    steps: [{ replicas: 8 }, { replicas: 5, reserve: [1], servers: { 3: waiting, 7: allocated } }],
    running: [0, 2, 4, 5, 7], holes: [3, 6] },
  { rule: 'a scale-down may add servers', steps: [{ replicas: 7 }, { replicas: 6, reserve: ['0-2'] }],
    running: upTo(8, 3), holes: [] },
  { rule: 'releasing an id starts nothing', steps: [...reserving25, { reserve: [5] }],
    running: [0, 1, 3, 4, 6, 7, 8], holes: [2] },
  { rule: 'a released id is the first to return', steps: [...reserving25, { replicas: 8, reserve: [5] }],
    running: [0, 1, 2, 3, 4, 6, 7, 8], holes: [] },
  { rule: 'growth jumps a reserved range', steps: [{ replicas: 6 }, { replicas: 8, reserve: ['6-11'] }],
    running: [...upTo(5), 12, 13], holes: [] },
  { rule: 'ReserveIds reserves what it removes', steps: reservedByScaling,
    running: [0, 1, 5, 6, 7], holes: [], reserve: ['2-4', 8] },
  { rule: 'ReserveIds reuses no id', steps: [...reservedByScaling, { replicas: 7 }],
    running: [0, 1, 5, 6, 7, 9, 10], holes: [], reserve: ['2-4', 8] },
  { rule: 'ReserveIds writes a released id straight back', steps: [...reservedByScaling, { reserve: [2, 4, 8] }],
    running: [0, 1, 5, 6, 7], holes: [], reserve: ['2-4', 8] },
  { rule: 'releasing and growing in one edit brings an id back',
    steps: [...reservedByScaling, { replicas: 6, reserve: [2, 4, 8] }],
    running: [0, 1, 3, 5, 6, 7], holes: [], reserve: [2, 4, 8] },
  { rule: 'a switch to ReserveIds acts at the next step',
    steps: [{ replicas: 7 }, { replicas: 4, servers: { 1: waiting, 3: waiting, 4: waiting } }, { strategy: 'ReserveIds' }, { replicas: 5 }],
    running: [0, 1, 2, 5, 6], holes: [], reserve: [3, 4] },
  { rule: 'Kill removes exactly the killed and lowers replicas',
    steps: [{ replicas: 7 }, { servers: { 6: waiting, 0: { opsState: 'Kill' }, 4: { opsState: 'Kill' } } }],
    running: [1, 2, 3, 5, 6], holes: [0, 4], replicas: 5 },
  { rule: 'zero is an ordinary size', steps: [{ replicas: 6 }, { replicas: 0 }, { replicas: 3 }],
    running: [0, 1, 2], holes: [3, 4, 5] },
  { rule: 'a negative priority is removed last, and 7 equals "07"',
    steps: [{ replicas: 4 }, { replicas: 1, servers: { 3: { deletionPriority: -1 }, 0: { deletionPriority: '07' }, 1: { deletionPriority: 7 } } }],
    running: [3], holes: [0, 1, 2] },
];

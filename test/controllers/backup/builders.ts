export const ms = (time: string) => Date.parse(`2030-${time}Z`);

/** A record of server `a-0`, named for its time. It is of the world `here` unless `status` says otherwise. */
export function backup(time: string, phase = 'Succeeded', { safetyCopy = false, ...status }: any = {}): any {
  const at = new Date(ms(time)).toISOString();
  const result = { Succeeded: { snapshot: 'abcdef01' }, Failed: { failure: { message: 'no' } } }[phase];
  return {
    metadata: { namespace: 'n', name: time, creationTimestamp: at },
    spec: { server: 'a-0', safetyCopy },
    status: { phase, startTime: at, completionTime: at, world: 'here', ...result, ...status },
  };
}

/** One a day, from the first of January. */
export const days = (count: number, phase?: string, more?: object, hour = '04') =>
  Array.from({ length: count }, (_, day) => backup(`01-${String(day + 1).padStart(2, '0')}T${hour}:00`, phase, more));

export const idOf = (digit: string) => digit.repeat(64);

/** A snapshot of `n/a-0` as a list Job gives it. Its id is one digit repeated, which is also its day in January. */
export function listed(digit: string, { world = 'here', kind = 'backup', bytes = 100, tags = [], ...more }: any = {}) {
  return {
    id: idOf(digit),
    time: `2030-01-0${digit}T04:00:01Z`,
    tags: [kind, 'server=n/a-0', `name=n/day-${digit}`, ...(world ? [`world=${world}`] : []), ...tags],
    excludes: [],
    summary: { total_bytes_processed: bytes },
    ...more,
  };
}

// What must hold of ports and volumes after every single write.
import { HALF_RESTORED, isLive, labelOf, nameOf, portsOf, runsId, setOf } from './fields';
import type { Journal } from './journal';
import type { Observer } from './observer';
import { CAMP } from './sets';

export function checkPortInvariants(observer: Observer, journal: Journal) {
  for (const kind of ['Pod', 'Service']) {
    observer.on(kind, (now, before) => {
      const gained = now ? portsOf(now).filter((port) => !before || !portsOf(before).includes(port)) : [];
      for (const port of gained) {
        journal.count('ports given');
        const other = observer.all(kind).find((one) => one !== now && portsOf(one).includes(port));
        if (other) journal.violation('port given twice', nameOf(now), `and ${nameOf(other)} both listen on ${port}`);
      }
    });
  }
}

export function checkVolumeInvariants(observer: Observer, journal: Journal) {
  /** Claims that their retention policy allows to be deleted. */
  const released = new Set<string>();
  observer.on('StatefulSet', (now, before) => {
    if (nameOf(now ?? before) !== CAMP) return;
    for (let id = 0; before && id < 100; id++) {
      if (runsId(before, id) && !(now && runsId(now, id))) released.add(`data-${CAMP}-${id}`);
    }
  });
  observer.on('PersistentVolumeClaim', (now, before) => {
    if (!isLive(before) || isLive(now)) return;
    const server = nameOf(before).replace('data-', '');
    if (!released.has(nameOf(before))) journal.violation('volume lost', server, 'had its claim deleted');
    else if (isLive(observer.get('Pod', server)) && observer.get('StatefulSet', CAMP))
      journal.violation('volume lost', server, 'had its claim deleted under its pod');
  });

  const isRestoring = (pod: any, server: string) =>
    labelOf(pod, 'shardkit.dev/backup-task') === 'restore' &&
    labelOf(pod, 'shardkit.dev/world') === server &&
    !pod.status?.containerStatuses?.[0].state.terminated;
  observer.on('Pod', (now, before) => {
    if (before) return;
    const server = setOf(now) ? nameOf(now) : labelOf(now, 'shardkit.dev/world');
    if (!server || !observer.get('Pod', server)) return;
    if (observer.all('Pod').some((pod) => isRestoring(pod, server))) {
      journal.violation('world at risk', server, 'has a pod while a restore writes to its volume');
    } else if (setOf(now) && labelOf(observer.get('PersistentVolumeClaim', `data-${server}`), HALF_RESTORED)) {
      journal.violation('world at risk', server, 'was started on a half-restored world');
    }
  });
}

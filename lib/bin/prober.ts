import './manager/small-heap';
import { PROBER } from '../api/platform/prober';
import { registerProber } from '../daemon/prober';
import { electionFlags, electionOf, processFlags } from './manager/manager-flags';
import { runProcess } from './manager/run-process';

runProcess({
  entry: PROBER.entry,
  namespace: PROBER.namespace,
  rivals: PROBER.rivals,
  flags: { ...processFlags({ metrics: PROBER.port, health: PROBER.port }), ...electionFlags },
  election: (flags, ownNamespace) => electionOf(PROBER.lease, flags, ownNamespace),
  setup: registerProber,
});

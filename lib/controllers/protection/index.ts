// Protection keeps updates, scale-downs, node drains and deletions from ending a match. It has no queue of its own,
// since its writes must be ordered with those of the controllers that call it:
// - The GameServer controller labels occupied pods, as policy/protection.ts decides.
// - The StatefulSet controller skips labelled pods, and calls `occupancyCheck` before it disrupts any other.
// - The GameServerSet controller keeps the disruption budget and the finalizer.
export { syncBudget, syncDeletionWitness } from './disruption-budget';
export { registerEvictionWebhook } from './evictions';
export { occupancyCheck } from './occupancy-check';
export {
  deleteLeftoverWorkload,
  drainWorkload,
  isSetLive,
  needsFinalizer,
  otherOwnersOf,
  withFinalizer,
} from './set-deletion';

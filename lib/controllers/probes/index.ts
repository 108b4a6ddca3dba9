export { registerPlayers } from './players';
export { registerProbeMarkers } from './probe-markers';
export { registerServiceQualities } from './service-qualities';
export { registerSetMarkers } from './set-markers';

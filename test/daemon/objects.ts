export const NOW = Date.parse('2030-01-01T12:00:00Z');

/** The time this many seconds after `NOW`, as Kubernetes writes it. */
export const time = (seconds = 0) => new Date(NOW + seconds * 1000).toISOString().replace('.000', '');

export const stored = (name: string, rest: object = {}, metadata: object = {}): any => ({
  metadata: {
    name,
    namespace: 'play',
    uid: `uid-${name}`,
    resourceVersion: '10',
    generation: 1,
    creationTimestamp: time(),
    ...metadata,
  },
  ...rest,
});

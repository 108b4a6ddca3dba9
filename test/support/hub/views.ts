import type { ServerView, SetView, TemplateView } from '../../../lib/hub/protocol';

const createdAt = '2026-01-01T00:00:00Z';

/** A ready, idle server. Its name, such as `arena-3`, gives its set and id. */
export function serverView(name: string, own: Partial<ServerView> = {}): ServerView {
  const [, set, id] = /^(.*)-(\d+)$/.exec(name)!;
  const endpoint = { host: '203.0.113.7', port: 8000 + Number(id), protocol: 'UDP', name: 'game' };
  return {
    namespace: 'games',
    name,
    uid: `uid-${name}`,
    set,
    id: Number(id),
    state: 'Ready',
    opsState: 'None',
    updatePriority: 0,
    deletionPriority: 0,
    networkDisabled: false,
    address: `${endpoint.host}:${endpoint.port}`,
    endpoints: [endpoint],
    node: 'node-0',
    image: `registry.example.com/${set}:1`,
    revision: `${set}-r1`,
    restarts: 0,
    createdAt,
    ...own,
  };
}

export function setView(name: string, own: Partial<SetView> = {}): SetView {
  const { replicas = 1 } = own;
  return {
    namespace: 'games',
    name,
    uid: `uid-${name}`,
    state: 'ready',
    reason: 'Ready',
    message: '',
    replicas,
    currentReplicas: replicas,
    readyReplicas: replicas,
    updatedReplicas: replicas,
    updatedReadyReplicas: replicas,
    waitingReplicas: 0,
    image: `registry.example.com/${name}:1`,
    revision: `${name}-r1`,
    rolledOut: true,
    paused: false,
    partition: 0,
    protection: false,
    backups: false,
    dedicated: false,
    stopped: false,
    createdAt,
    ...own,
  };
}

export function templateView(name: string, own: Partial<TemplateView> = {}): TemplateView {
  return { namespace: 'games', name, uid: `uid-${name}`, settings: [], maxServers: 10, ...own };
}

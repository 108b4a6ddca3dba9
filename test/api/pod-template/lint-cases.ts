// Pod specs and the message that each should get. The unit test checks the messages, and the cluster test checks that
// the API server agrees.

const game = (fields: object = {}) => ({ name: 'game', image: 'game:1', ...fields });
const other = (fields: object = {}) => ({ name: 'other', image: 'other:1', ...fields });
const one = (fields: object, pod: object = {}): any => ({ containers: [game(fields)], ...pod });
const two = (first: object, second: object, pod: object = {}): any => ({
  containers: [game(first), other(second)],
  ...pod,
});
const data = { volumes: [{ name: 'data', emptyDir: {} }] };
const mount = (fields: object = {}) => ({ name: 'data', mountPath: '/data', ...fields });
const port = (fields: object = {}) => ({ ports: [{ containerPort: 7777, ...fields }] });
const memory = (request: unknown, limit?: unknown) => ({
  resources: { requests: { memory: request }, ...(limit !== undefined && { limits: { memory: limit } }) },
});
const cpu = (request: unknown, limit: unknown) => ({
  resources: { requests: { cpu: request }, limits: { cpu: limit } },
});
const exec = { exec: { command: ['true'] } };

type Case = [rule: string, pod: any, finding: string];

export const REFUSED: Case[] = [
  [
    'a mount with no volume',
    one({ volumeMounts: [mount()] }),
    'volumeMounts[0].name: "data", mounted at /data, is no volume',
  ],
  [
    'two mounts on one path',
    one({ volumeMounts: [mount(), mount()] }, data),
    'volumeMounts[1].mountPath: /data is mounted twice',
  ],
  [
    'a subPath that leaves its volume',
    one({ volumeMounts: [mount({ subPath: 'a/../..' })] }, data),
    'subPath: must be a relative path',
  ],
  [
    'both kinds of subPath',
    one({ volumeMounts: [mount({ subPath: 'a', subPathExpr: 'b' })] }, data),
    'has both subPath',
  ],
  [
    'two volumes of one name',
    one({}, { volumes: [...data.volumes, ...data.volumes] }),
    'volumes[1].name: "data" is used twice',
  ],
  [
    'a volume name with a dot',
    one({}, { volumes: [{ name: 'a.b', emptyDir: {} }] }),
    'volumes[0].name: must be at most 63',
  ],
  ['port 0', one(port({ containerPort: 0 })), 'containerPort: must be a port from 1 to 65535, got 0'],
  ['port 65536', one(port({ hostPort: 65536 })), 'hostPort: must be a port from 1 to 65535, got 65536'],
  ['a port in quotes', one(port({ containerPort: '7777' })), 'containerPort: must be a port'],
  ['a protocol in lower case', one(port({ protocol: 'udp' })), 'protocol: must be one of TCP, UDP, SCTP, got "udp"'],
  ['a long port name', one(port({ name: 'sixteen-letters1' })), 'name: must be at most 15'],
  ['a port name of digits', one(port({ name: '7777' })), 'name: must be at most 15'],
  [
    'two ports of one name',
    one({ ports: [1, 2].map((containerPort) => ({ name: 'a', containerPort })) }),
    '"a" is used twice',
  ],
  [
    'one host port twice',
    two(port({ hostPort: 80 }), port({ containerPort: 1, hostPort: 80 })),
    '80/TCP is taken by container "game"',
  ],
  [
    'one port twice on the host network',
    two(port(), port(), { hostNetwork: true }),
    '7777/TCP is taken by container "game"',
  ],
  [
    'a mapped port on the host network',
    one(port({ hostPort: 80 }), { hostNetwork: true }),
    'must be 7777 under hostNetwork',
  ],
  ['a unit that does not exist', one(memory('2GB')), 'memory: must be a quantity such as'],
  ['an empty quantity', one(memory('')), 'memory: must be a quantity such as'],
  ['a negative quantity', one(memory('-1Gi')), 'memory: must not be negative'],
  ['a request above its limit', one(memory('1Gi', '1G')), 'is 1Gi, above the limit of 1G'],
  ['a number as a variable', one({ env: [{ name: 'A', value: 1 }] }), 'value: must be a string (put it in quotes)'],
  ['a number as an argument', one({ args: ['--port', 7777] }), 'args[1]: must be a string'],
  [
    'a variable with two sources',
    one({ env: [{ name: 'A', value: 'a', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] }),
    'has both value and valueFrom',
  ],
  ['a variable name with "="', one({ env: [{ name: 'A=B' }] }), 'must be a name without "="'],
  ['an image with a line break', one({ image: 'game:1\n' }), 'image: must not start or end with white space'],
  ['an unknown pull policy', one({ imagePullPolicy: 'always' }), 'must be one of Always, IfNotPresent, Never'],
  ['a probe that does nothing', one({ readinessProbe: { periodSeconds: 1 } }), 'needs exactly one of'],
  [
    'a probe that does two things',
    one({ readinessProbe: { ...exec, tcpSocket: { port: 1 } } }),
    'needs exactly one of',
  ],
  [
    'a probe with no command',
    one({ readinessProbe: { exec: { command: [] } } }),
    'command: must have a length of 1 or more',
  ],
  ['a probed port in quotes', one({ readinessProbe: { tcpSocket: { port: '80' } } }), 'without quotes'],
  [
    'a liveness probe that needs two successes',
    one({ livenessProbe: { ...exec, successThreshold: 2 } }),
    'must be 1, except',
  ],
  [
    'a probe on an init container',
    one({}, { initContainers: [other({ readinessProbe: exec })] }),
    'is not for an init container',
  ],
];

/** The API server accepts these, but they cannot work, so they get a warning. */
export const DOUBTED: Case[] = [
  [
    'a probe of a missing port',
    one({ ...port({ name: 'game' }), livenessProbe: { httpGet: { port: 'web' } } }),
    '"web" is no port of this container, so the probe cannot work; use game',
  ],
  [
    'a TCP probe of a UDP port',
    one({ ...port({ protocol: 'UDP' }), startupProbe: { tcpSocket: { port: 7777 } } }),
    '7777 is a UDP port',
  ],
  [
    'one port in two containers',
    two(port(), port()),
    'containers[1].ports[0].containerPort: 7777/TCP is taken by container "game"',
  ],
  ['memory in thousandths of a byte', one(memory('512m')), 'is 0.512 bytes; did you mean "512Mi"?'],
  ['memory with no unit', one(memory(512)), 'is 512 bytes; did you mean "512Mi"?'],
  [
    'root where root is forbidden',
    one({ securityContext: { runAsUser: 0 } }, { securityContext: { runAsNonRoot: true } }),
    'asks for user 0',
  ],
];

export const ACCEPTED: [rule: string, pod: any][] = [
  [
    'nulls',
    one({ ports: null, env: null, args: null, resources: { limits: null }, readinessProbe: null }, { volumes: null }),
  ],
  ['empty strings that get defaults', one({ ...port({ name: '', protocol: '', hostPort: 0 }), imagePullPolicy: '' })],
  ['one number for TCP and UDP', two(port({ hostPort: 80 }), port({ hostPort: 80, protocol: 'UDP' }))],
  [
    'one host port on two addresses',
    one({ ports: [1, 2].map((n) => ({ containerPort: n, hostPort: 80, hostIP: `127.0.0.${n}` })) }),
  ],
  [
    'a host port in an init container too',
    one(port({ hostPort: 80 }), { initContainers: [other(port({ hostPort: 80 }))] }),
  ],
  ['one port name in two containers', two(port({ name: 'a' }), port({ name: 'a', containerPort: 1 }))],
  ['a probe of a port that is not listed', one({ readinessProbe: { tcpSocket: { port: 8080 } } })],
  [
    'a probe of a port that is UDP and TCP',
    two({ ...port({ protocol: 'UDP' }), readinessProbe: { tcpSocket: { port: 7777 } } }, port()),
  ],
  ['a gRPC probe', one({ livenessProbe: { grpc: { port: 1 }, successThreshold: 0 } })],
  [
    'a probe on a native sidecar',
    one({}, { initContainers: [other({ restartPolicy: 'Always', readinessProbe: exec })] }),
  ],
  [
    'one volume at two paths',
    one({ volumeMounts: [mount({ subPath: 'a..b' }), mount({ mountPath: 'relative' })] }, data),
  ],
  [
    'an empty value beside a source',
    one({ env: [{ name: 'a.b-c', value: '', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] }),
  ],
  ['a request that equals its limit in other units', one(cpu('1100m', 1.1))],
  ['a request that is rounded to its limit', one(cpu('1m', '100u'))],
  ['an exponent', one(memory('1e9', '1G'))],
  ['a quantity with spaces around it', one(memory(' 1Gi '))],
  ['a quantity with no digit before the point', one(cpu('.5', '+1.'))],
  ['a unit alone', one(memory('Mi'))],
];

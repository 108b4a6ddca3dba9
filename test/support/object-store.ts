import { spawn } from 'node:child_process';
import { mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cluster } from './cluster-facts';
import { eventually } from './eventually';
import type { TestNamespace } from './namespace';

const KEYS = { AWS_ACCESS_KEY_ID: 'tester', AWS_SECRET_ACCESS_KEY: 'test-secret' };

/** Starts SeaweedFS, with its S3 API on the node's address. Answers with restic's environment for a folder in it. */
export async function startObjectStore(scope: TestNamespace, takePort: () => number) {
  const dir = join(scope.dir, 'store');
  mkdirSync(dir);
  const credentials = [{ accessKey: KEYS.AWS_ACCESS_KEY_ID, secretKey: KEYS.AWS_SECRET_ACCESS_KEY }];
  const identities = [{ name: 'tester', credentials, actions: ['Admin', 'Read', 'Write', 'List'] }];
  writeFileSync(join(dir, 's3.json'), JSON.stringify({ identities }));

  const port = takePort();
  const ports = ['master.port', 'volume.port', 'filer.port'].flatMap((flag) => [flag, `${flag}.grpc`]);
  const flags = {
    ...Object.fromEntries([...ports, 's3.port.grpc'].map((flag) => [flag, takePort()])),
    dir,
    ip: cluster.nodeIP,
    s3: true,
    's3.port': port,
    's3.port.iceberg': 0,
    's3.config': join(dir, 's3.json'),
    'master.telemetry': false,
    'master.volumeSizeLimitMB': 64,
    'volume.max': 30,
    'volume.minFreeSpace': 0,
  };
  const log = openSync(join(dir, 'log'), 'w');
  const args = ['server', ...Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`)];
  const weed = spawn('weed', args, { cwd: dir, stdio: ['ignore', log, log] });
  scope.atEnd(() => weed.kill('SIGKILL'));
  const address = `http://${cluster.nodeIP}:${port}`;
  await eventually(async () => (await fetch(`${address}/healthz`)).ok);
  return (folder: string) => ({
    ...KEYS,
    RESTIC_REPOSITORY: `s3:${address}/worlds/${folder}`,
    RESTIC_PASSWORD: 'right',
  });
}

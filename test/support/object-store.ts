import { spawn } from 'node:child_process';
import { mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cluster } from './cluster-facts';
import { run } from './commands';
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
  // Tests that start together would race to create the bucket.
  await eventually(() => s3('--request', 'PUT', `${address}/worlds`));
  return (folder: string) => ({
    ...KEYS,
    RESTIC_REPOSITORY: `s3:${address}/worlds/${folder}`,
    RESTIC_PASSWORD: 'right',
  });
}

export type Repository = ReturnType<Awaited<ReturnType<typeof startObjectStore>>>;

/** Plain restic, as an operator would run it. */
export const restic = (repository: Repository, ...args: string[]) =>
  run('restic', ['--no-cache', ...args], { env: repository });

export const snapshotsIn = async (repository: Repository): Promise<any[]> =>
  JSON.parse(await restic(repository, 'snapshots', '--json', '--no-lock'));

const s3 = (...args: string[]) =>
  run('curl', [
    ...['--silent', '--show-error', '--fail', '--noproxy', '*', '--aws-sigv4', 'aws:amz:us-east-1:s3'],
    ...['--user', Object.values(KEYS).join(':'), '--header', 'x-amz-content-sha256: UNSIGNED-PAYLOAD', ...args],
  ]);

/** The addresses of the objects in one of a repository's folders, largest first. */
export async function objectsIn({ RESTIC_REPOSITORY }: Repository, folder: string) {
  const [, bucket, path] = /^s3:(.*\/worlds)\/(.*)$/.exec(RESTIC_REPOSITORY)!;
  const listing = await s3(`${bucket}?list-type=2&prefix=${encodeURIComponent(`${path}/${folder}/`)}`);
  return [...listing.matchAll(/<Key>(.*?)<\/Key>.*?<Size>(\d+)<\/Size>/gs)]
    .sort((a, b) => Number(b[2]) - Number(a[2]))
    .map(([, key]) => `${bucket}/${key}`);
}

/** Has the store lose the largest data object, or flip one of its bits. Answers with a way to put it back. */
export async function damage(scope: TestNamespace, repository: Repository, how: 'lose' | 'corrupt') {
  const [object] = await objectsIn(repository, 'data');
  const copy = join(scope.dir, basename(object));
  await s3('--output', copy, object);
  const bytes = readFileSync(copy);
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(`${copy}.corrupt`, bytes);
  await s3(...(how === 'lose' ? ['--request', 'DELETE'] : ['--upload-file', `${copy}.corrupt`]), object);
  return () => s3('--upload-file', copy, object);
}

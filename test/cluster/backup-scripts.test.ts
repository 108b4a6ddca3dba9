// In this tier for restic and busybox. It runs the Jobs' scripts on folders, as a user who cannot read everything.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseReport } from '../../lib/policy/backup/outcome';
import { SCRIPTS } from '../../lib/policy/backup/scripts';
import { backupTask, locateTask, pruneTask, restoreTask, type Task } from '../../lib/policy/backup/tasks';
import { attempt, eventually, run } from '../support';

const dir = mkdtempSync(join(tmpdir(), 'backup-scripts-'));
const at = (path: string) => join(dir, path);
const repository = { RESTIC_REPOSITORY: at('repository'), RESTIC_PASSWORD: 'right' };
afterAll(() => rmSync(dir, { recursive: true }));

async function perform({ name, args, env }: Task) {
  writeFileSync(at('report'), '');
  const own = { PATH: at('bin'), HOME: dir, TMPDIR: dir, SHARDKIT_REPORT: at('report') };
  const all = { ...env, ...own, ...repository };
  const powerless = ['--bounding-set=-all', '--inh-caps=-all'];
  const variables = Object.entries(all).map((pair) => pair.join('='));
  await attempt('setpriv', [...powerless, 'env', '-i', ...variables, 'sh', '-c', SCRIPTS[name], name, ...args], {
    cwd: at('world'),
  });
  return parseReport(readFileSync(at('report'), 'utf8'));
}

test('an incomplete snapshot is never chosen, and a missing one leaves the world alone', async () => {
  for (const folder of ['bin', 'world/data']) mkdirSync(at(folder), { recursive: true });
  const tools = 'cp "$(command -v restic)" "$(find "$DEBIAN_ROOT" -type f -name busybox -path "*/bin/*" | head -1)" .';
  await run('sh', ['-c', `${tools} && ./busybox --install -s .`], { cwd: at('bin') });
  const request = (spec = {}): any => ({
    metadata: { namespace: 'n', name: 'b' },
    spec: { server: 'a-0', ...spec },
    status: { mayInitialise: true },
  });

  writeFileSync(at('world/data/level'), 'whole');
  const good = await perform(backupTask(request(), ['data']));
  writeFileSync(at('world/data/private'), '', { mode: 0 });
  const bad = await perform(backupTask(request(), ['data']));
  expect(bad).toMatchObject({ reason: ['UnreadableFiles'], message: [expect.stringContaining('data/private')] });
  expect(bad.snapshot).toBeUndefined();

  const known = { ...request(), status: { incompleteSnapshots: bad.incomplete } };
  const found = await perform(locateTask(request(), ['data', 'logs'], [known]));
  expect(found).toMatchObject({ volume: ['data'], snapshot: [expect.stringMatching(`^${good.snapshot![0]}`)] });
  expect((await perform(locateTask(request({ from: '0badf00d' }), ['data'], []))).reason).toEqual(['NoSuchBackup']);
  expect((await perform(restoreTask('0badf00d', ['data']))).untouched).toEqual(['true']);
  expect(readFileSync(at('world/data/level'), 'utf8')).toBe('whole');
});

test("another's lock is reported, and an abandoned one is removed for the next try", async () => {
  const snapshots = () => readdirSync(at('repository/snapshots'));
  const [doomed, ...others] = snapshots();
  const holder = spawn(at('bin/restic'), ['backup', '--stdin', '--no-cache'], { env: repository });
  try {
    await eventually(() => readdirSync(at('repository/locks')).some((name) => /^[0-9a-f]{64}$/.test(name)));
    expect((await perform({ ...pruneTask([doomed]), env: { SHARDKIT_LOCK_TRIES: '1' } })).reason).toEqual(['Locked']);
  } finally {
    holder.kill('SIGKILL');
  }
  await once(holder, 'exit');
  expect(await perform(pruneTask([doomed]))).toEqual({});
  expect(snapshots()).toEqual(others);
});

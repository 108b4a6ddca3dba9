import { PassThrough } from 'node:stream';
import type { CommandEntry } from '../../lib/cli/commands';
import { ReportedFailure, UsageError } from '../../lib/cli/common/failure';
import { run } from '../../lib/cli/common/run';
import { outputTo } from '../../lib/cli/common/terminal';
import { showProgress } from '../../lib/cli/image/progress';

function screen(isTTY = false, env = {}) {
  const stream = Object.assign(new PassThrough(), { isTTY });
  return { output: outputTo(stream, env), text: () => String(stream.read() ?? '') };
}

async function call(args: string[], error?: Error) {
  const loaded: string[] = [];
  const commands = ['first', 'second'].map((name): CommandEntry => ({
    name,
    summary: `the ${name} command`,
    load: async () => {
      loaded.push(name);
      const act = () => (error ? Promise.reject(error) : undefined);
      return { define: (command) => void command.option('--flag').action(act) };
    },
  }));
  const [out, err] = [screen(), screen()];
  const code = await run(commands, args, { env: {}, stdin: new PassThrough(), out: out.output, err: err.output });
  return { code, loaded, out: out.text(), err: err.text() };
}

test.each([
  { args: ['second', '--flag'], loaded: ['second'], out: /^$/ },
  { args: ['--help'], loaded: [], out: /first +the first command[^]*Examples:/ },
  { args: ['help', 'first'], loaded: ['first'], out: /--flag/ },
  { args: ['first', '--help'], loaded: ['first'], out: /--flag/ },
])('$args loads only $loaded', async ({ args, loaded, out }) => {
  expect(await call(args)).toEqual({ code: 0, loaded, out: expect.stringMatching(out), err: '' });
});

test.each([
  { args: ['frist'], code: 2, err: "error: unknown command 'frist' (Did you mean first?)\n" },
  { args: ['first', '--nope'], code: 2, err: "error: unknown option '--nope'\n" },
  { args: [], code: 2, err: expect.stringContaining('Usage: shardkit') },
  { args: ['first'], error: new UsageError('wrong'), code: 2, err: 'error: wrong\n' },
  { args: ['first'], error: new ReportedFailure(), code: 1, err: '' },
  { args: ['first'], error: new Error('two\n  lines\x1b[2J'), code: 1, err: 'error: two lines [2J\n' },
])('$args with $error exits with $code', async ({ args, error, code, err }) => {
  expect(await call(args, error)).toMatchObject({ code, err, out: '' });
});

test.each([
  { isTTY: true, env: {}, painted: '\x1b[31mx\x1b[39m' },
  { isTTY: true, env: { NO_COLOR: '1' }, painted: 'x' },
  { isTTY: true, env: { TERM: 'dumb' }, painted: 'x' },
  { isTTY: false, env: {}, painted: 'x' },
])('colour with terminal $isTTY and $env', ({ isTTY, env, painted }) => {
  expect(screen(isTTY, env).output.paint('red', 'x')).toBe(painted);
});

const LINE = '  aaaaaaaaaaaa     2.0 MB  copied\n';
test.each([
  { isTTY: false, shown: [LINE] },
  { isTTY: true, shown: ['', '  25% of 4.0 MB', LINE, '  50% of 4.0 MB', ''] },
])('progress with terminal $isTTY', ({ isTTY, shown }) => {
  const { output, text } = screen(isTTY);
  const display = showProgress(output);
  const blob = { mediaType: '', digest: `sha256:${'a'.repeat(64)}`, size: 2e6 };
  display.update({ blob, state: 'copying', bytes: 1e6, totalBytes: 4e6 });
  display.update({ blob, state: 'copied', bytes: 2e6, totalBytes: 4e6 });
  display.close();
  expect(text().split('\r\x1b[K')).toEqual(shown);
});

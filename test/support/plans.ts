import { Readable } from 'node:stream';
import { run } from '../../lib/cli/common/run';
import type { Output } from '../../lib/cli/common/terminal';
import * as plan from '../../lib/cli/plan';

/** Runs `shardkit plan` inside this process, which costs no start-up. */
export async function runPlan(args: readonly string[], input = '', env: Record<string, string> = {}) {
  const written = { stdout: '', stderr: '' };
  const output = (name: keyof typeof written): Output => ({
    isTerminal: false,
    write: (text) => {
      written[name] += text;
    },
    line: (text = '') => {
      written[name] += `${text}\n`;
    },
    paint: (_, text) => text,
  });
  const terminal = { env, stdin: Readable.from([input]), out: output('stdout'), err: output('stderr') };
  const code = await run([{ name: 'plan', summary: '', load: async () => plan }], ['plan', ...args], terminal);
  return { code, ...written };
}

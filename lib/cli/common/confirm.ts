import { createInterface } from 'node:readline';
import { UsageError } from './failure';
import type { Terminal } from './terminal';

/** Asks a question, and throws unless the answer is yes. The caller must have a `--yes` flag that skips this. */
export async function confirm({ stdin, err }: Terminal, question: string): Promise<void> {
  if (!stdin.isTTY) throw new UsageError('there is no terminal to ask on; pass --yes to go ahead');
  err.write(`${question} [y/N] `);
  const lines = createInterface({ input: stdin, terminal: false });
  const answer = await new Promise<string>((resolve) => lines.once('line', resolve).once('close', () => resolve('')));
  lines.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error('cancelled; nothing was changed');
}

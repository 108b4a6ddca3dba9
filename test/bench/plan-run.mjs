// node plan-run.mjs parse|plan OLD NEW: prints the seconds that the work took, and the plan's last line.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { run } = require('../../build/lib/cli/common/run.js');
const { readManifests } = require('../../build/lib/cli/manifests');
const plan = require('../../build/lib/cli/plan.js');

const [way, ...paths] = process.argv.slice(2);
let written = '';
const write = (text) => void (written += text);
const output = { isTerminal: false, write, line: write, paint: (_, text) => text };

const start = performance.now();
if (way === 'parse') {
  for (const path of paths) await readManifests([path], process.stdin);
} else {
  const terminal = { env: {}, stdin: process.stdin, out: output, err: output };
  await run([{ name: 'plan', summary: '', load: async () => plan }], ['plan', ...paths], terminal);
}
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, summary: written.trim().split('\n').at(-1) }));

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { run } from '../../lib/cli/common/run';
import * as importing from '../../lib/cli/import';
import * as plan from '../../lib/cli/plan';
import * as validate from '../../lib/cli/validate';

const COMMANDS = Object.entries({ import: importing, plan, validate }).map(([name, command]) => ({
  name,
  summary: '',
  load: async () => command,
}));

const dir = mkdtempSync(join(tmpdir(), 'leaks-'));
const [valid, given] = [join(dir, 'valid.yaml'), join(dir, 'given.yaml')];
afterAll(() => rmSync(dir, { recursive: true }));

const set = (field: string) => `apiVersion: game.kruise.io/v1alpha1
kind: GameServerSet
metadata: { name: arena }
spec:
  replicas: 1
  gameServerTemplate:
    spec:
      containers:
        - name: game
          image: arena:1
          ${field}
`;
const secret = (value: string, field = 'stringData') =>
  `apiVersion: v1\nkind: Secret\nmetadata: { name: rcon }\n${field}:\n  password: ${value}\n`;

async function outputOf(...args: string[]) {
  let text = '';
  const write = (more = '') => void (text += `${more}\n`);
  const output = { isTerminal: false, write, line: write, paint: (_: unknown, plain: string) => plain };
  await run(COMMANDS, args, { env: {}, stdin: Readable.from([]), out: output, err: output });
  return text.replaceAll(dir, '');
}

async function everyOutputFor(text: string) {
  writeFileSync(valid, set(''));
  writeFileSync(given, text);
  const outputs = [await outputOf('validate', given), await outputOf('validate', given, '-o', 'json')];
  for (const format of ['text', 'json', 'markdown']) {
    outputs.push(
      await outputOf('plan', valid, given, '-o', format),
      await outputOf('plan', given, valid, '-o', format),
    );
  }
  return [...outputs, await outputOf('import', given)].join('\n');
}

test.each([
  'env: [{ name: RCON, value: 424242 }]',
  'env: [{ name: RCON, value: 424242424242424242424242 }]',
  'env: [{ name: RCON, value: a,x4242 }]',
  'env: [{ name: RCON, valueFrom: x4242 }]',
  'env: [{ name: RCON=x4242 }]',
  'env: [RCON=x4242]',
  'env: RCON=x4242',
  'args: [--password, 424242]',
  'command: game --password x4242',
  'readinessProbe: { httpGet: { port: 80, httpHeaders: [{ name: Token, value: 424242 }] } }',
])('no output shows the value in %s', async (field) => {
  const output = await everyOutputFor(set(field));
  expect(output).toMatch(/given\.yaml:11: error/);
  expect(output).not.toContain('4242');
});

test.each([
  ...[...'*>|!&%@`[]{},"\'?-'].map((mark) => `${mark}x4242`),
  ...['!a!x4242', '!<x4242', '"a"x4242', '"\\x4242\\U4242"', '[a]x4242', '> x4242', '424242424242424242424242'],
  'x4242',
])("no output shows a Secret's value %s", async (value) => {
  const output = await everyOutputFor(`${set('')}---\n${secret(value)}`);
  expect(output).toMatch(/given\.yaml:\d+: (error|warning)/);
  expect(output).not.toContain('4242');
});

test.each(['data', 'stringData'])('import leaves out a Secret with %s, and says so', async (field) => {
  writeFileSync(given, `${set('')}---\n${secret('x4242', field)}`);
  const output = await outputOf('import', given);
  expect(output).toMatch(/warning: Secret\/rcon: is left out, since .* source code[^]*new GameServerSet/);
  expect(output).not.toContain('4242');
});

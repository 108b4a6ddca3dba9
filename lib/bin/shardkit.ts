#!/usr/bin/env node
import { COMMANDS } from '../cli/commands';
import { run } from '../cli/common/run';
import { outputTo } from '../cli/common/terminal';

const { argv, env, stdout, stderr } = process;

// `shardkit platform | head` closes the pipe early, which is not a failure.
stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit();
  stderr.write(`error: cannot write the output: ${error.message}\n`);
  process.exit(1);
});

void run(COMMANDS, argv.slice(2), {
  env,
  // Node opens standard input on first use, and most commands never need it.
  get stdin() {
    return process.stdin;
  },
  out: outputTo(stdout, env),
  err: outputTo(stderr, env),
}).then((code) => {
  process.exitCode = code;
});

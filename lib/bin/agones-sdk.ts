import { parseArgs } from 'node:util';
import { startSidecar } from '../agones-sdk';
import { CREDENTIALS_PATH } from '../api/agones-sdk/protocol';
import { systemClock as clock } from '../runtime/clock';
import { createLogger, type LogLevel } from '../runtime/log';

/** The kubelet stops this process after the game, whose last call may have been Shutdown. */
const FLUSH_TIMEOUT_MS = 2000;

// A pod may have been made by an earlier release than the one whose code it runs, so these flags stay as they are.
const { values: flags } = parseArgs({
  args: process.argv.slice(2),
  options: {
    url: { type: 'string', default: '' },
    servername: { type: 'string' },
    credentials: { type: 'string', default: CREDENTIALS_PATH },
    'grpc-port': { type: 'string' },
    'http-port': { type: 'string' },
    'log-level': { type: 'string' },
  },
});
const log = createLogger({ level: flags['log-level'] as LogLevel | undefined });

let flushed = async (): Promise<void> => {};
process.removeAllListeners('SIGTERM').on('SIGTERM', () => {
  void Promise.race([flushed(), clock.sleep(FLUSH_TIMEOUT_MS)]).then(() => process.exit(0));
});

startSidecar({
  manager: flags,
  grpcPort: Number(flags['grpc-port']),
  httpPort: Number(flags['http-port']),
  clock,
  log,
}).then(
  (server) => {
    flushed = () => server.flushed();
  },
  (error: unknown) => {
    log.error('Cannot go on', { error });
    process.exit(1);
  },
);

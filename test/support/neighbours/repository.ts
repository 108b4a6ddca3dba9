import { App } from 'cdk8s';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { run } from '../commands';
import type { TestNamespace } from '../namespace';

/** Git's own HTTP server is a CGI program. */
async function serve(root: string, request: IncomingMessage, response: ServerResponse) {
  const [PATH_INFO, QUERY_STRING] = request.url!.split('?');
  const { method: REQUEST_METHOD, headers } = request;
  const env = { PATH: process.env.PATH, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: '1' };
  const sent = { CONTENT_TYPE: headers['content-type'], HTTP_CONTENT_ENCODING: headers['content-encoding'] };
  const git = spawn('git', ['http-backend'], { env: { ...env, ...sent, PATH_INFO, QUERY_STRING, REQUEST_METHOD } });
  request.pipe(git.stdin.on('error', () => {}));
  const output = await buffer(git.stdout);
  const end = output.indexOf('\r\n\r\n');
  const head = output.toString('utf8', 0, end).split('\r\n');
  const { Status = '200', ...fields } = Object.fromEntries(head.map((line) => line.split(': ')));
  response.writeHead(parseInt(Status), fields).end(output.subarray(end + 4));
}

/** A Git repository on loopback, whose branch `main` holds a program's output in `dist/`. */
export async function startRepository(scope: TestNamespace) {
  const cwd = join(scope.dir, 'games.git');
  const git = (...args: string[]) =>
    run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd });
  mkdirSync(cwd);
  await git('init', '-b', 'main');
  const server = createServer((request, response) => void serve(scope.dir, request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scope.atEnd(() => server.close().closeAllConnections());

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/games.git`,
    /** Answers with the commit's id. */
    async commit(program: (app: App) => void) {
      const outdir = join(cwd, 'dist');
      rmSync(outdir, { recursive: true, force: true });
      const app = new App({ outdir });
      program(app);
      app.synth();
      await git('add', '-A');
      await git('commit', '--allow-empty', '-m', 'Update');
      return (await git('rev-parse', 'HEAD')).trim();
    },
  };
}

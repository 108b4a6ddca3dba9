import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { eventually, useScope } from '../support';
import { useScratch } from '../support/image/scratch';
import { reach } from '../support/openkruise';
import { shardkit } from '../support/shardkit';

const scope = useScope({ managers: [] });
const scratch = useScratch();

test('a command reaches the cluster through a SOCKS proxy, and names one that refuses its password', async () => {
  const port = scope.takePort();
  const flags = ['-i', '127.0.0.1', '-p', String(port), '-u', 'ann', '-P', 'p@ss'];
  const proxy = spawn(join(process.env.DEBIAN_ROOT!, 'usr/bin/microsocks'), flags, { stdio: 'ignore' });
  scope.atEnd(() => proxy.kill());
  await eventually(() => reach('127.0.0.1', port));
  const through = (password: string) => {
    const config = parse(readFileSync(process.env.KUBECONFIG!, 'utf8'));
    for (const { cluster } of config.clusters) cluster['proxy-url'] = `socks5://ann:${password}@127.0.0.1:${port}`;
    const KUBECONFIG = join(scratch({ config: stringify(config) }), 'config');
    return shardkit(['plan', '--live', '-', '-n', scope.namespace], { env: { KUBECONFIG }, input: '' });
  };

  expect(await through('p%40ss')).toMatchObject({ code: 0, stderr: '' });
  const refused = await through('wrong');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(`proxy socks5://127.0.0.1:${port}: `) });
  expect(refused.stderr).not.toContain('wrong');
});

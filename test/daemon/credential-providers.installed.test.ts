import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ImagePullJobs } from '../../lib/api/image-pull/image-pull-job';
import { cluster, eventually, expectKstatus, installPlatform, run, usePlatform } from '../support';
import { kruise } from '../support/daemon';

const scope = usePlatform({ install: false });

test('pulls with a password from a kubelet credential provider, runs only matching providers, and reports one that fails', async () => {
  const { host, username, password } = cluster.privateRegistry;
  const [configFile, binDir] = [join(scope.dir, 'providers.yaml'), join(scope.dir, 'plugins')];
  const answer = JSON.stringify({ kind: 'CredentialProviderResponse', auth: { [host]: { username, password } } });
  const plugin = (name, script, path, more = {}) => {
    writeFileSync(join(binDir, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return { name, apiVersion: 'credentialprovider.kubelet.k8s.io/v1', matchImages: [`${host}/${path}`], ...more };
  };
  mkdirSync(binDir);
  const providers = [
    plugin('broken', 'echo no role >&2; exit 1', scope.namespace),
    plugin(
      'cloud',
      'grep -q CredentialProviderRequest && grep -q CERTIFICATE "$SSL_CERT_FILE" && [ "$1" = get ] && echo "$ANSWER"',
      `${scope.namespace}/ours`,
      {
        args: ['get'],
        env: [{ name: 'ANSWER', value: answer }],
      },
    ),
  ];
  writeFileSync(configFile, JSON.stringify({ kind: 'CredentialProviderConfig', providers }));
  await installPlatform({ daemon: { credentialProviders: { configFile, binDir } } });

  const env = { DOCKER_CONFIG: scope.dir };
  await run('crane', ['auth', 'login', host, '-u', username, '-p', password], { env });
  for (const name of ['ours', 'theirs']) {
    const image = `${host}/${scope.namespace}/${name}:1`;
    await run('crane', ['mutate', '--env', `NAME=${image}`, '-t', image, `${cluster.registry}/library/busybox:1`], {
      env,
    });
    const selector = { names: [cluster.nodeName] };
    await scope.apply(kruise('ImagePullJob', name, { image, selector, pullPolicy: { backoffLimit: 0 } }));
  }
  await eventually(async () => expectKstatus(await scope.get(ImagePullJobs, 'ours'), 'ready'));
  await eventually(async () => {
    const { message } = expectKstatus(await scope.get(ImagePullJobs, 'theirs'), 'stalled');
    expect(message).toContain('credential provider broken: no role');
  });
});

// Deploys a set, renames it, then makes a mistake that only a resolved input shows, and prints the result of each step.
// It is a program of its own because jest fails a test for the rejections that Pulumi handles.
import * as kubernetes from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { GameServerSet } from '../../../lib/pulumi';
import { cluster } from '../cluster-facts';
import { changesIn, stackOf } from './stack';

async function main() {
  const home = mkdtempSync(join(cluster.dir, 'rendered-'));
  const settings = { name: 'arena', limit: '1' };
  const { stack } = await stackOf('late-mistake', async () => {
    const provider = new kubernetes.Provider('files', { renderYamlToDirectory: home, kubeconfig: '' });
    const args = { name: 'arena', image: 'arena:1', resources: { cpu: { limit: pulumi.secret(settings.limit) } } };
    new GameServerSet(settings.name, args, { provider, aliases: settings.name === 'arena' ? [] : [{ name: 'arena' }] });
  });
  // A provider that writes files refuses a kubeconfig.
  Object.assign(stack.workspace.envVars, { KUBECONFIG: '', HOME: home });
  await stack.up();

  settings.name = 'duel';
  const renaming = changesIn((await stack.up()).summary.resourceChanges);

  settings.limit = 'hunter2';
  const error = await stack.up().then(
    () => undefined,
    ({ message }) => message,
  );
  const types = (await stack.exportStack()).deployment.resources.map(({ type }: any) => type);
  console.log(JSON.stringify({ renaming, error, types }));
}

void main();

import { LocalWorkspace, type OpMap, type PulumiFn } from '@pulumi/pulumi/automation';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { cluster } from '../cluster-facts';

/** A stack on a `file://` backend in the test cluster's folder, under the engine that `npm run test:pulumi` built. */
export async function stackOf(projectName: string, program: PulumiFn) {
  const dir = mkdtempSync(join(cluster.dir, 'pulumi-'));
  const envVars = {
    PULUMI_BACKEND_URL: `file://${dir}`,
    PULUMI_CONFIG_PASSPHRASE: 'test',
    PULUMI_SKIP_UPDATE_CHECK: 'true',
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: 'true',
    // Otherwise the whole state, with the controllers' code in it, is written again at every step.
    PULUMI_SKIP_CHECKPOINTS: 'true',
    KUBECONFIG: cluster.kubeconfig,
  };
  const options = { workDir: dir, pulumiHome: join(dir, 'home'), envVars };
  const stack = await LocalWorkspace.createStack({ projectName, stackName: 'test', program }, options);
  return { stack, stateFile: join(dir, '.pulumi/stacks', projectName, 'test.json') };
}

/** Pulumi's own counts, without what stayed the same. */
export function changesIn({ same: _, ...changes }: OpMap = {}) {
  return changes;
}

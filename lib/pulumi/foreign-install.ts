import { Config, log, type Resource, runtime } from '@pulumi/pulumi';
import { type InstallMode, installMode } from '../api/platform/install-mode';
import { platformRefusal } from '../runtime/installation';
import { Kube } from '../runtime/kube/client';
import { connect } from '../runtime/kube/kubeconfig';
import { messageOf } from '../runtime/log';
import { type Props, resolveArgs } from './inputs';

const SETTINGS = ['kubeconfig', 'context', 'cluster', 'renderYamlToDirectory'] as const;
type ProviderSettings = Partial<Record<(typeof SETTINGS)[number], string>>;

/** Throws if the component's cluster has OpenKruise or OpenKruiseGame. If it cannot be read, this only warns. */
export async function refuseForeignInstall(component: Resource, props: Props): Promise<void> {
  // A unit test must not reach the cluster that its author happens to be signed in to.
  if (runtime.getMonitor()?.constructor.name === 'MockMonitor') return;
  const settings = await settingsOf(component);
  if (!settings || settings.renderYamlToDirectory) return;
  const refusal = await findConflict(settings, installMode(props.besideOpenKruise === true)).catch((error: unknown) => {
    void log.warn(`cannot check whether OpenKruise or OpenKruiseGame is installed: ${messageOf(error)}`, component);
  });
  if (refusal) throw new Error(refusal);
}

/**
 * The settings of the component's Kubernetes provider. Undefined while any is unknown, as for a cluster not yet
 * created.
 */
async function settingsOf(component: Resource): Promise<ProviderSettings | undefined> {
  // A provider has an output for each of its args, though its type declares none.
  const provider = component.getProvider('kubernetes:core/v1:Namespace') as Props | undefined;
  const config = new Config('kubernetes');
  const given = SETTINGS.map((key) => [key, provider ? provider[key] : config.get(key)] as const);
  const { props, sources } = await resolveArgs(Object.fromEntries(given));
  return sources.every(({ known }) => known) ? props : undefined;
}

/** The provider has no way to ask for an object that may not exist, so this uses a client of our own. */
async function findConflict(
  { kubeconfig, context, cluster }: ProviderSettings,
  mode: InstallMode,
): Promise<string | undefined> {
  if (cluster) throw new Error("the provider's `cluster` is set; name a context instead");
  // eslint-disable-next-line no-restricted-properties -- This runs in the user's program, so no entry point of ours can pass the environment in.
  const { env } = process;
  const isText = kubeconfig !== undefined && /[\n{]/.test(kubeconfig);
  const source = isText ? { text: kubeconfig, env } : { env: { ...env, KUBECONFIG: kubeconfig ?? env.KUBECONFIG } };
  const kube = new Kube(
    { ...(await connect({ ...source, context })), mode },
    { fieldManager: 'shardkit-pulumi', timeoutMs: 15_000 },
  );
  return platformRefusal(kube).finally(() => kube.close());
}

import { App, Chart } from 'cdk8s';
import { parseAllDocuments } from 'yaml';
import { GAME_MANAGER } from '../../lib/api/platform/game-manager';
import { WORKLOAD_MANAGER } from '../../lib/api/platform/workload-manager';
import { ControllerImage } from '../../lib/constructs/controller-image';
import { GamePlatform, type GamePlatformProps } from '../../lib/constructs/platform';

export const MANAGERS = { workload: WORKLOAD_MANAGER, game: GAME_MANAGER };

function platformApp(props: GamePlatformProps) {
  const app = new App();
  new GamePlatform(new Chart(app, 'platform'), 'platform', props);
  return app;
}

export const platformYaml = (props: GamePlatformProps = {}) => platformApp(props).synthYaml();

export const objectsInYaml = (yaml: string): any[] =>
  parseAllDocuments(yaml).flatMap((document) => document.toJS() ?? []);

/** The platform's objects without its CRDs or its code, which are slow to synthesise. */
export function platformOutline(props: GamePlatformProps = {}): any[] {
  const image = ControllerImage.fromRegistry('registry.example.com/shardkit:1');
  return platformApp({ ...props, image, crds: false }).charts.flatMap((chart) => chart.toJson());
}

/** The rules that these objects bind to a service account: everywhere, and in its own namespace. */
export function rulesOf(objects: readonly any[], account: { namespace: string; serviceAccount: string }) {
  const isAccount = ({ name, namespace }: any) => name === account.serviceAccount && namespace === account.namespace;
  const boundIn = (namespace?: string) =>
    objects
      .filter(
        ({ roleRef, subjects, metadata }) => roleRef && metadata.namespace === namespace && subjects.some(isAccount),
      )
      .map(({ roleRef }) =>
        objects.find(({ kind, metadata }) => kind === roleRef.kind && metadata.name === roleRef.name),
      )
      .flatMap((role) => role.rules);
  return { cluster: boundIn(undefined), home: boundIn(account.namespace) };
}

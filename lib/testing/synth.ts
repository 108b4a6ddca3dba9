import { ApiObject, App, Chart, DependencyGraph } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Manifest } from './resource-types';

/** The objects of an app, a chart or one construct, as plain data and in the order in which they would be applied. */
export function synth(scope: IConstruct): Manifest[] {
  if (scope.node.scope === undefined) {
    const app = App.of(scope);
    const objects = new Map(app.charts.map((chart) => [chart, chart.toJson() as Manifest[]]));
    // Synthesis can reorder the charts, so read `app.charts` again.
    return app.charts.flatMap((chart) => objects.get(chart) ?? []);
  }
  // Runs the app's validations and resolves its dependencies.
  Chart.of(scope).toJson();
  return new DependencyGraph(scope.node)
    .topology()
    .flatMap((node) => (ApiObject.isApiObject(node) ? [(node as ApiObject).toJson() as Manifest] : []));
}

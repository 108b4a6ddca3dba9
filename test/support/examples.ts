import { App } from 'cdk8s';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from './commands';

const programOf = (name: string) => join(projectRoot, 'examples', name, 'main.ts');

/** The examples that cdk8s.yaml synthesises. */
export const EXAMPLES = readdirSync(join(projectRoot, 'examples')).filter((name) => existsSync(programOf(name)));

const apps = new Map<string, App[]>();

/** Runs an example, and gives each app whose `synth()` it calls instead of writing files. */
export function exampleApps(name: string) {
  const synth = jest.spyOn(App.prototype, 'synth').mockImplementation(function (this: App) {
    apps.set(name, [...(apps.get(name) ?? []), this]);
  });
  try {
    jest.requireActual(programOf(name));
  } finally {
    synth.mockRestore();
  }
  const found = apps.get(name);
  if (!found) throw new Error(`${programOf(name)} never calls app.synth()`);
  return found;
}

export const isOfPlatform = ({ metadata }: any) => metadata.labels?.['app.kubernetes.io/part-of'] === 'shardkit';

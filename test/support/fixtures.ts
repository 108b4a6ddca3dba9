import { basename } from 'node:path';
import { type InstalledOptions, InstalledScope } from './installed';
import type { TestNamespace } from './namespace';
import { Scope, type ScopeOptions } from './scope';

interface Fixture extends TestNamespace {
  /** Lists what went wrong that no test has asserted on. */
  finish(): Promise<string[]>;
}

/** A namespace's name for the test file that is running. */
const nameOfFile = () => basename(expect.getState().testPath!).split('.')[0]!.slice(0, 30);

/** Opens a fixture before the tests of this file or `describe`, and closes it after them. */
function use<T extends Fixture>(fixture: T) {
  beforeAll(() => fixture.open());
  afterAll(async () => {
    try {
      const problems = await fixture.finish();
      if (problems.length > 0 || 'somethingFailed' in globalThis) process.stderr.write(`${await fixture.report()}\n`);
      if (problems.length > 0) throw new Error(problems.join('\n'));
    } finally {
      await fixture.close();
    }
  });
  return fixture;
}

/** Gives the file a namespace and managers of its own. A manager that crashes or lacks a right fails the file. */
export const useScope = (options?: ScopeOptions) => use(new Scope(nameOfFile(), options));

/** Gives the file a namespace, with the platform running as pods. A crash or a missing right fails the file. */
export function usePlatform(options?: InstalledOptions) {
  if (!/\.(installed|pulumi|neighbours)\.test\.ts$/.test(expect.getState().testPath!)) {
    throw new Error('An installed platform acts in every namespace, so name this file *.installed.test.ts');
  }
  return use(new InstalledScope(nameOfFile(), options));
}

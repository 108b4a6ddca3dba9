import { TestEnvironment } from 'jest-environment-node';

const needsHarness = (error) => error?.name === 'NeedsHarness';

/** Does two things that jest has no API for: tells the fixtures whether anything has failed, and skips a running test. */
export default class ClusterEnvironment extends TestEnvironment {
  handleTestEvent({ name, error, test }) {
    if (['test_fn_failure', 'hook_failure'].includes(name) && !needsHarness(error)) this.global.somethingFailed = true;
    const reason = name === 'test_done' && test.errors.flat().find(needsHarness);
    if (!reason) return;
    Object.assign(test, { status: 'skip', errors: [] });
    process.stderr.write(`SKIPPED "${test.name}": it needs ${reason.message}, which only our harness provides\n`);
  }
}

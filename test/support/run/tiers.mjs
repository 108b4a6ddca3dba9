import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { filesOf, jest } from './jest.mjs';
import { browserObstacle, inCluster, KUBERNETES, launch, node, obstacle } from './launch.mjs';

const testCluster = (...args) => node('test/support/run/test-cluster.mjs', ...args);

/** Runs one tier, with a scratch folder that goes afterwards, and counts its tests. */
export async function tally(run) {
  const scratch = mkdtempSync(join(tmpdir(), 'shardkit-test.'));
  try {
    const code = await run(scratch);
    const reports = readdirSync(scratch).filter((file) => file.startsWith('results-'));
    const results = reports.map((file) => JSON.parse(readFileSync(join(scratch, file), 'utf8')));
    const suites = results.flatMap(({ testResults }) => testResults);
    const count = (tests, wanted) => tests.filter(({ status }) => status === wanted).length;
    // A file can fail with no failed test: it does not load, or a hook throws.
    const failures = ({ status, assertionResults }) => count(assertionResults, 'failed') || Number(status === 'failed');
    return {
      passed: suites.reduce((sum, suite) => sum + count(suite.assertionResults, 'passed'), 0),
      failed: suites.reduce((sum, suite) => sum + failures(suite), 0) || Number(code !== 0),
    };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const onThisMachine = (projects, args) =>
  tally((scratch) =>
    jest(projects, [`--maxWorkers=${availableParallelism()}`, ...args], { RESULTS_DIR: scratch, TMPDIR: scratch }),
  );

function skipped(tests, why) {
  const required = process.env.CI === 'true';
  console.error(
    required ? `FAILED: under CI=true the ${tests} must run, but ${why}.` : `SKIPPED the ${tests}: ${why}.`,
  );
  return { passed: 0, failed: Number(required) };
}

export async function localTiers(args) {
  return filesOf(['unit', 'local'], args).length === 0 ? [] : [await onThisMachine(['unit', 'local'], args)];
}

export async function browserTiers(args) {
  if (filesOf(['browser'], args).length === 0) return [];
  const why = browserObstacle();
  return [why ? skipped('browser tests', why) : await onThisMachine(['browser'], args)];
}

export async function clusterTiers(args) {
  const files = filesOf(['cluster', 'installed'], args);
  const faults = filesOf(['faults'], args);
  if (files.length + faults.length === 0) return [];
  const why = obstacle();
  if (why) return [skipped('cluster tests', why)];
  const run = (command, flags) => tally((scratch) => inCluster(command, { ...flags, env: { RESULTS_DIR: scratch } }));
  const tallies = files.length > 0 ? [await run(testCluster(...args))] : [];
  const crds = files.find((file) => file.endsWith('/crds.cluster.test.ts'));
  if (crds) {
    console.error(`The CRDs again, on Kubernetes ${KUBERNETES.oldest}:`);
    tallies.push(await run(testCluster(crds), { version: KUBERNETES.oldest, noNode: true }));
  }
  if (faults.length > 0) {
    const command = node('test/support/run/test-faults.mjs');
    tallies.push(await tally((scratch) => launch(command, { env: { ...process.env, RESULTS_DIR: scratch } })));
  }
  return tallies;
}

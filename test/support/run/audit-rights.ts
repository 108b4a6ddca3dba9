// After a whole run of the cluster tests: fails on any right that we grant and no request used.
// Its arguments are audit logs, by default that of the running cluster.
import { createReadStream, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { boundRoles } from '../../../scripts/roles';
import { IMPLIED_RIGHTS } from '../implied-rights';
import { RightsAudit } from '../unused-rights';

async function main(logs: readonly string[]) {
  const audit = new RightsAudit(boundRoles());
  for (const log of logs) {
    for await (const line of createInterface(createReadStream(log))) {
      // The last line may be half written.
      if (/"username":"system:serviceaccount:(?!kube-system:)/.test(line) && line.endsWith('}}')) {
        audit.saw(JSON.parse(line));
      }
    }
  }
  const findings = audit.findings(IMPLIED_RIGHTS);
  const status = findings.length > 0 ? 'failed' : 'passed';
  const remedy = 'Remove each right, or add a test that needs it. See "Rights" in docs/contributing.md.';
  console.error(findings.length > 0 ? ['FAIL rights', ...findings, remedy].join('\n  ') : 'PASS every right is used');
  process.exitCode = Number(findings.length > 0);

  // In the form of jest's results, so that `npm test` counts it.
  const results = JSON.stringify({ testResults: [{ status, assertionResults: [{ status }] }] });
  if (process.env.RESULTS_DIR) writeFileSync(join(process.env.RESULTS_DIR, 'results-rights.json'), results);
}

void main(process.argv.length > 2 ? process.argv.slice(2) : [join(process.env.CLUSTER_DIR!, 'audit.log')]);

// `npm run test:rest`: all that CI runs after `npm test`.
import { rmSync } from 'node:fs';
import { node, orExit } from './launch.mjs';
import { AUDIT_LOGS, browserTiers, clusterTiers, conclude, faultTier, MAIN_PATH, rightsAudit } from './tiers.mjs';

await orExit(node('scripts/install.mjs'), node('scripts/build.mjs', '--no-types'));
rmSync(AUDIT_LOGS.rest, { force: true });
const others = MAIN_PATH.map((file) => `--testPathIgnorePatterns=${file}`);
conclude([
  ...(await browserTiers([])),
  ...(await clusterTiers(others, { auditLog: AUDIT_LOGS.rest })),
  ...(await rightsAudit(Object.values(AUDIT_LOGS))),
  ...(await faultTier([])),
]);

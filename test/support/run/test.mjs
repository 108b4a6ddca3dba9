// `npm test`: from a fresh clone to the result of every tier. Its arguments go to jest.
import { node, orExit } from './launch.mjs';
import { browserTiers, clusterTiers, localTiers } from './tiers.mjs';

await orExit(node('scripts/install.mjs'), node('scripts/build.mjs', '--no-types'));
const args = process.argv.slice(2);
const tallies = [...(await localTiers(args)), ...(await browserTiers(args)), ...(await clusterTiers(args))];
if (tallies.length === 0) {
  console.error(`No test file matches: ${args.join(' ')}`);
  process.exit(2);
}
const total = (outcome) => tallies.reduce((sum, tally) => sum + tally[outcome], 0);
console.log(`${total('passed')} passed, ${total('failed')} failed`);
process.exitCode = total('failed') > 0 ? 1 : 0;

// `npm run screenshot`: draws docs/dashboard.png, from the real hub and dashboard with sample data.
import { join } from 'node:path';
import { projectRoot } from '../commands';
import { startHub } from '../hub';
import { launchChromium } from './chromium';
import { connectSamples, SAMPLE_CLUSTERS, sampleHistory } from './sample-fleet';
import { visit } from './visit';

async function main() {
  const [hub, browser] = await Promise.all([startHub({ clusters: SAMPLE_CLUSTERS }), launchChromium()]);
  try {
    await connectSamples(hub);
    const { page, go } = await visit(browser, hub, {
      as: 'operator',
      colorScheme: 'dark',
      viewport: { width: 1360, height: 770 },
    });
    await sampleHistory(page);
    await go('sets/eu-west/games/arena');
    await page.locator('.chart').waitFor();
    await page.screenshot({ path: join(projectRoot, 'docs', 'dashboard.png') });
  } finally {
    await browser.close();
    await hub.close();
  }
}

void main();

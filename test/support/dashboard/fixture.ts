import type { Browser } from 'playwright-core';
import { startHub, type TestHub, type TestHubOptions } from '../hub';
import { launchChromium } from './chromium';
import { connectSamples, SAMPLE_CLUSTERS } from './sample-fleet';
import { type TestPage, visit } from './visit';

/** Starts a browser for the file, and a hub with the sample fleet for each test. Any page problem fails the test. */
export function useDashboard() {
  let browser: Browser;
  const hubs: TestHub[] = [];
  const visits: TestPage[] = [];
  jest.setTimeout(120_000);
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    const ended = visits.splice(0);
    await Promise.all(ended.map(({ page }) => page.context().close()));
    await Promise.all(hubs.splice(0).map((hub) => hub.close()));
    expect(ended.flatMap(({ problems }) => problems)).toEqual([]);
  });

  return async function open(
    visitor: Parameters<typeof visit>[2],
    { samples = true, ...options }: TestHubOptions & { samples?: boolean } = {},
  ) {
    const hub = await startHub({ clusters: SAMPLE_CLUSTERS, ...options });
    hubs.push(hub);
    const agents = samples ? await connectSamples(hub) : undefined;
    visits.push(await visit(browser, hub, visitor));
    return { hub, ...agents!, ...visits.at(-1)! };
  };
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { GameServers } from '../../lib/api/game-server';
import { Label } from '../../lib/api/game-server/keys';
import { startAgent } from '../support/agents';
import { api } from '../support/api';
import { launchChromium } from '../support/dashboard/chromium';
import { visit } from '../support/dashboard/visit';
import { eventually } from '../support/eventually';
import { startHub } from '../support/hub';
import { gameServerSetManifest } from '../support/manifests';
import { mirror } from '../support/mirror';
import type { Scope } from '../support/scope';
import { inParallel, median } from './measure';
import { type Bench, type Scenario, withManagers } from './scenario';

const WARM_UP_ROUNDS = 10;
const ROUNDS = 31;
const FRAMES = 300;
const CHANGES_PER_SECOND = 20;

type Fleet = Awaited<ReturnType<typeof fleetOf>>;

/** Servers with no pods and no managers, an agent that reports them, and a hub of their own. */
async function fleetOf(scope: Scope, count: number) {
  const { namespace } = scope;
  await scope.apply(gameServerSetManifest('arena', { replicas: count }));
  await inParallel(count, 32, (id) => {
    const metadata = { namespace, name: `arena-${id}`, labels: { [Label.ownerSet]: 'arena' } };
    return api.create(GameServers, { metadata, spec: { opsState: 'None' } });
  });
  const hub = await startHub({ clusters: { eu: 0 }, bundle: true });
  scope.atEnd(() => hub.close());
  await startAgent(scope, { hubUrl: hub.url, token: hub.tokens.eu!, caFile: hub.write('trusted', hub.ca) });
  const client = hub.client('viewer');
  await eventually(async () => (await client.get('servers?limit=1')).body.total === count, { timeoutMs: 120_000 });
  const mark = (id: number, opsState: string) =>
    api.patch(GameServers, { namespace, name: `arena-${id % count}` }, { spec: { opsState } });
  return { namespace, count, hub, client, mark };
}

async function measurePages({ report }: Bench, fleets: Fleet[]) {
  const pages = [
    { name: 'the first page', query: () => '', atMost: 3 },
    {
      name: 'a sorted page from the middle',
      query: ({ count }: Fleet) => `sort=opsState&offset=${count >> 1}`,
      atMost: 3,
    },
    {
      name: 'a search never made before',
      query: (_: Fleet, round: number) =>
        `search=${[...round.toString(2)].map((bit) => (Number(bit) ? 'arena' : 'are')).join('+')}`,
    },
  ].map((page) => ({ ...page, times: fleets.map(() => [] as number[]) }));
  // The hubs take turns, and a server changes before each turn, so that no answer can simply be kept.
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    for (const [index, fleet] of fleets.entries()) {
      const { namespace, client, count } = fleet;
      await fleet.mark(round, `round${round}`);
      await eventually(
        async () =>
          (await client.get(`servers/eu/${namespace}/arena-${round % count}`)).body.opsState === `round${round}`,
      );
      for (const { query, times } of pages) {
        const started = performance.now();
        const { body, text } = await client.get(`servers?limit=100&${query(fleet, round)}`);
        if (round >= WARM_UP_ROUNDS) times[index]!.push(performance.now() - started);
        if (body.total !== count || body.items.length === 0)
          throw new Error(`Not a page of ${count}: ${text.slice(0, 200)}`);
      }
    }
  }
  for (const { name, times, atMost } of pages) {
    const [small, large] = times.map(median);
    report({ name: `${name}, small, median`, value: small!, unit: 'ms' });
    report({ name: `${name}, large / small`, value: large! / small!, unit: '×', atMost });
  }
}

async function measureChanges({ report }: Bench, { namespace, mark }: Fleet, page: Page) {
  let seen = (_opsState: string) => {};
  const watch = await mirror(GameServers, { namespace, fieldSelector: 'metadata.name=arena-0' }, ({ spec }) =>
    seen(spec.opsState),
  );
  const [direct, drawn]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const word = `change${round}x`;
    // It resolves after the first frame that holds the word.
    await page.evaluate(`void (window.shown = new Promise((resolve) => {
      const row = document.querySelector('[data-index="0"]');
      new MutationObserver((_, observer) => {
        if (!row.textContent.includes('${word}')) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(resolve));
      }).observe(row, { subtree: true, childList: true, characterData: true });
    }))`);
    const started = performance.now();
    await Promise.all([
      new Promise<void>((resolve) => (seen = (opsState) => void (opsState === word && resolve()))).then(() =>
        direct.push(performance.now() - started),
      ),
      page.evaluate('shown').then(() => drawn.push(performance.now() - started)),
      mark(0, word),
    ]);
  }
  watch.stop();
  const allowed = 2 * median(direct) + 250;
  report({ name: 'a change reaches a direct watch, median', value: median(direct), unit: 'ms' });
  report({ name: 'a change is on the screen, median', value: median(drawn), unit: 'ms' });
  report({ name: 'that / (2 × the watch + 250 ms)', value: median(drawn) / allowed, unit: '×', atMost: 1 });
  report({ name: 'the slowest change / the same', value: Math.max(...drawn) / allowed, unit: '×' });
}

/** Scrolls three rows in each frame. A frame is blank if the last row in sight is not there. */
async function scroll(page: Page) {
  const { times, rows, blank } = await page.evaluate<{ times: number[]; rows: number; blank: number }>(`(async () => {
    const table = document.querySelector('[role=table]');
    const body = table.lastElementChild;
    const [rowPx, inSightPx, range] = [body.firstElementChild.offsetHeight, table.clientHeight, table.scrollHeight - table.clientHeight];
    const result = { times: [], rows: 0, blank: 0 };
    let last = await new Promise(requestAnimationFrame);
    for (let frame = 0; frame < ${FRAMES}; frame++) {
      const top = Math.abs(((frame * 3 * rowPx + range) % (2 * range)) - range);
      table.scrollTop = top;
      const now = await new Promise(requestAnimationFrame);
      result.times.push(now - last);
      last = now;
      result.rows = Math.max(result.rows, body.childElementCount);
      if (!body.querySelector('[data-index="' + (Math.floor((top + inSightPx) / rowPx) - 2) + '"]')) result.blank++;
    }
    return result;
  })()`);
  const meanMs = times.reduce((sum, time) => sum + time) / FRAMES;
  return { meanMs, slowMs: times.toSorted((a, b) => a - b)[Math.floor(FRAMES * 0.95)]!, rows, blank };
}

async function measureScrolling({ report }: Bench, fleet: Fleet, page: Page) {
  async function amidChanges() {
    let running = true;
    const changing = (async () => {
      for (let id = 0; running; id++)
        await Promise.all([fleet.mark(id, `at${Date.now()}`), sleep(1000 / CHANGES_PER_SECOND)]);
    })();
    const result = await scroll(page);
    running = false;
    await changing;
    return result;
  }
  const live = await amidChanges();
  // The baseline is the browser alone: inert copies of a row, in the same table.
  await page.evaluate(`{
    const table = document.querySelector('[role=table]');
    const [copy, row] = [table.cloneNode(true), table.lastElementChild.lastElementChild];
    const rows = Array.from({ length: 200 }, (_, index) => {
      const clone = row.cloneNode(true);
      clone.dataset.index = index;
      clone.style.top = index * row.offsetHeight + 'px';
      return clone;
    });
    copy.lastElementChild.replaceChildren(...rows);
    copy.lastElementChild.style.height = rows.length * row.offsetHeight + 'px';
    table.replaceWith(copy);
    Object.defineProperty(document, 'hidden', { value: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }`);
  const inert = await amidChanges();
  report({ name: 'a frame of an inert table of 200 rows, mean', value: inert.meanMs, unit: 'ms' });
  report({ name: 'a frame of the live table, 95th percentile', value: live.slowMs, unit: 'ms' });
  report({ name: 'mean frame, live / inert', value: live.meanMs / inert.meanMs, unit: '×', atMost: 1.5 });
  report({ name: 'most rows in the document', value: live.rows, atMost: 50 });
  report({ name: 'frames with a row missing', value: live.blank, atMost: 0 });
}

const NO_MANAGERS = { managers: [] };

export const dashboard: Scenario = {
  name: 'dashboard',
  summary: "pages of the hub's list, a change on its way to the screen, and scrolling the table",
  size: 10_000,
  run: (bench) =>
    withManagers(NO_MANAGERS, (first) =>
      withManagers(NO_MANAGERS, async (second) => {
        const [small, large] = await Promise.all([
          fleetOf(first, Math.ceil(bench.size / 10)),
          fleetOf(second, bench.size),
        ]);
        await measurePages(bench, [small, large]);
        const browser = await launchChromium();
        try {
          const { page, go, see, problems } = await visit(browser, large.hub, { as: 'operator' });
          const started = performance.now();
          await go('servers');
          await see(`${bench.size.toLocaleString('en')} servers`);
          bench.report({
            name: 'from opening the page to the whole table',
            value: performance.now() - started,
            unit: 'ms',
          });
          await measureChanges(bench, large, page);
          await measureScrolling(bench, large, page);
          if (problems.length > 0) throw new Error(problems.join('\n'));
        } finally {
          await browser.close();
        }
      }),
    ),
};

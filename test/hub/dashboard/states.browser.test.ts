import { AgentError } from '../../../lib/hub/protocol';
import { useDashboard } from '../../support/dashboard/fixture';
import { sampleSet } from '../../support/dashboard/sample-fleet';
import { eventually } from '../../support/eventually';
import { never, serverView, setView, templateView } from '../../support/hub';

const open = useDashboard();

test('a user signs in at a real OIDC provider, returns to the same page, and signs out', async () => {
  const { page, go, see, button, finish, eu, hub } = await open({}, { oidc: true });
  await go('sets/eu-west/games/lobby');
  await page.getByRole('link', { name: 'Continue with single sign-on' }).click();
  await page.getByLabel('Name').fill('otto');
  await button('Sign in').click();
  await page.getByRole('heading', { name: 'lobby' }).waitFor();
  await button('Pause').click();
  await finish('Pause');
  expect(eu.commands).toMatchObject([{ type: 'pause', actor: 'user:otto@example.com' }]);
  expect(await page.evaluate('document.cookie')).toBe('');

  await button('Sign out').click();
  await see('Continue with single sign-on');
  await page.reload();
  await see('Continue with single sign-on');
  expect((await page.request.get(`${hub.url}/api/v1/servers`)).status()).toBe(401);
});

test("the page offers only the actions of the user's role, and none for a stale cluster", async () => {
  const roles = [
    { role: 'viewer' as const, tokens: ['mixed'], clusters: ['eu-west', 'ap-south'], namespaces: ['*'] },
    { role: 'operator' as const, tokens: ['mixed'], clusters: ['*'], namespaces: ['games'] },
  ];
  const { page, go, see, button, hub } = await open({}, { roles });
  async function signIn(token: string) {
    await page.getByLabel('Token').fill(token);
    await button('Sign in with the token').click();
  }
  async function offered(path: string, text: string) {
    await go(path);
    await see(text);
    return page.locator('main .button:not([aria-disabled])').allInnerTexts();
  }
  const world = ['servers/eu-west/worlds/valhalla-0?tab=backups', 'valhalla-0-day0'] as const;
  await go('');
  await signIn('wrong');
  await page.getByRole('alert').waitFor();
  await signIn(hub.tokens.roleless);
  await see('You have no role in any cluster');

  await button('Sign out').click();
  await signIn(hub.tokens.mixed);
  await see('Needs attention');
  expect(await offered(...world)).toEqual(['Copy address']);
  expect(await offered('sets/eu-west/games/lobby', 'Back-off')).toEqual(['Scale', 'Allocate', 'Pause', 'Roll back']);
  expect(await offered('sets/ap-south/games/arena', 'Could not load the events')).toEqual(['Try again']);
  await see(/ap-south is stale since \d+ \w+ \d{4}, \d\d:\d\d/);
  expect(await button('Scale').getAttribute('title')).toBe('The cluster ap-south cannot be reached');

  await button('Sign out').click();
  await signIn(hub.tokens.operator);
  expect(await offered(...world)).toEqual(['Edit', 'Restart', 'Stop', 'Copy address', 'Back up now']);
});

test('markup from a cluster is shown as text, and a log is followed, filtered and closed', async () => {
  const { page, go, see, eu } = await open({ as: 'admin' });
  const markup = (where: string) => `<img src=x onerror="alert(1)"><b id="injected">${where}</b>`;
  let write: (lines: string[]) => Promise<void>;
  eu.script.logs = (_query, lines) => {
    write = lines;
    return lines([`\u001b[31m${markup('log')}`]).then(never);
  };
  eu.script.why = () => ({
    state: 'Crash',
    verdict: 'stuck',
    reasons: [{ level: 'stuck', reason: 'Odd', message: markup('why') }],
  });
  eu.script.details = () => ({ labels: {}, annotations: { [markup('key')]: markup('annotation') }, containers: [] });
  eu.script.events = () => ({
    events: [
      {
        type: 'Normal',
        reason: 'Odd',
        message: markup('event'),
        object: 'Pod/a',
        count: 1,
        time: markup('time').slice(0, 40),
      },
    ],
  });
  await eu.put({
    sets: [setView('odd', { state: 'stalled', message: markup('set') })],
    servers: [
      serverView('odd-0', {
        opsState: markup('opsState'),
        node: markup('node'),
        address: markup('address'),
        problem: markup('problem'),
      }),
    ],
    templates: [templateView('odd', { description: markup('template') })],
  });
  for (const [path, ...places] of [
    ['', 'set', 'problem'],
    ['servers?q=odd', 'opsState', 'node', 'address'],
    ['templates', 'template'],
    [`servers?q=odd&set=${encodeURIComponent(markup('link'))}`],
    ['servers/eu-west/games/odd-0?tab=details', 'key', 'annotation'],
    ['servers/eu-west/games/odd-0?tab=events', 'event'],
    ['servers/eu-west/games/odd-0', 'why', 'address', 'log'],
  ]) {
    await go(path);
    for (const where of places) await see(markup(where));
    if (places.length === 0) await see('No server matches');
    expect(await page.locator('#injected, main img').count()).toBe(0);
  }

  const lines = page.getByRole('log').locator('div');
  expect(await lines.allInnerTexts()).toEqual([markup('log')]);
  await write!(Array.from({ length: 2500 }, (_, index) => `tick ${index}.`));
  await see('tick 2499.');
  expect(await lines.count()).toBe(2000);
  await page.getByLabel('Filter the log').fill('TICK 777');
  await eventually(async () => expect(await lines.allInnerTexts()).toEqual(['tick 777.']));
  const cancelled = eu.cancelled.length;
  await go('templates');
  await eventually(() => eu.cancelled.length > cancelled);
});

test('the page shows loading, empty, error, offline and signed-out states, and recovers from them', async () => {
  const { page, go, see, button, hub } = await open({ as: 'operator' }, { samples: false });
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route('**/api/v1/watch*', (route) => held.then(() => route.continue()), { times: 1 });
  await go('');
  await see('Loading the clusters');
  release();
  await see('eu-west has not reported since');
  const eu = await hub.agent('eu-west');
  await see('No sets here yet');
  await go('servers');
  await see('No servers yet');

  eu.script.events = () => Promise.reject(new AgentError('Forbidden', 'the agent may not list events'));
  await eu.put(sampleSet('duel', 2, {}, () => ({ players: 0, opsState: 'None' })));
  await go('sets/eu-west/games/duel');
  await see('The agent may not list events.');
  eu.script.events = () => ({ events: [] });
  await button('Try again').click();
  await see('No recent events');
  await eu.put({ servers: [serverView('duel-1', { state: 'Crash' })] });
  await page.getByRole('link', { name: 'duel-1, In trouble' }).waitFor();

  // A hidden tab closes its watch, and catches up when it is shown again.
  const hide = (hidden: boolean) =>
    page.evaluate(
      `Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true }); document.dispatchEvent(new Event('visibilitychange'))`,
    );
  await Promise.all([page.waitForEvent('requestfailed', (request) => request.url().includes('/watch')), hide(true)]);
  await eu.remove('servers', 'games/duel-1');
  await Promise.all([page.waitForRequest(/watch\?since=/), hide(false)]);
  await page.getByRole('link', { name: 'duel-1' }).waitFor({ state: 'detached' });

  await hub.stop();
  await see('Reconnecting to the hub');
  await page.getByRole('link', { name: 'duel-0, Idle' }).waitFor();
  expect(await button('Scale').getAttribute('title')).toBe('The hub cannot be reached');
  await hub.start();
  await hub.agent('eu-west', sampleSet('duel', 3));
  await see('Your session has ended.');
  await page.getByLabel('Token').fill(hub.tokens.operator);
  await page.keyboard.press('Enter');
  await see('3 of 3 servers updated');
});

test('the theme follows the system until one is chosen, which is then kept', async () => {
  const { page, go, button } = await open({ as: 'viewer', colorScheme: 'light' }, { samples: false });
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  await go('');
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  const dark = await background();
  expect(dark).not.toBe(light);
  await page.emulateMedia({ colorScheme: 'light' });
  await button(/^Theme: system/).click();
  await page.reload();
  await button(/^Theme: dark/).waitFor();
  expect(await background()).toBe(dark);
});

test("a set's chart draws its own players, with a gap where they were unknown", async () => {
  const { page, go } = await open({ as: 'viewer' });
  const points = [null, 10, 40, null, 20, 30].map((players, minute) => ({
    time: new Date(Date.now() - (5 - minute) * 60_000).toISOString(),
    players,
  }));
  await page.route(/\/api\/v1\/history\?.*lobby/, (route) => route.fulfill({ json: { stepSeconds: 60, points } }));
  await go('sets/eu-west/games/lobby');
  const chart = page.getByRole('img', { name: /at most 40, and 30 now/ });
  const line = await chart.locator('path.line').getAttribute('d');
  expect(line).toBe('M0,750L0,750L250,0M750,500L750,500L1000,250');
});

test("a set's grid colours each server by its state, and follows a change", async () => {
  const { page, go, hub } = await open({ as: 'viewer' }, { samples: false });
  const eu = await hub.agent('eu-west', {
    sets: [setView('duel')],
    servers: [serverView('duel-0'), serverView('duel-1', { opsState: 'Allocated' }), serverView('duel-2')],
  });
  await go('sets/eu-west/games/duel');
  const colourOf = async (words: string) => {
    await page.getByRole('link', { name: words }).waitFor();
    return page.evaluate(`getComputedStyle(document.querySelector('.tile[title^="${words}"]')).backgroundColor`);
  };
  const [idle, inUse] = [await colourOf('duel-0, Idle'), await colourOf('duel-1, In use')];
  expect(await colourOf('duel-2, Idle')).toBe(idle);
  await eu.put({ servers: [serverView('duel-2', { opsState: 'Maintaining' })] });
  await eventually(async () => expect(new Set([idle, inUse, await colourOf('duel-2, Maintenance')]).size).toBe(3));
});

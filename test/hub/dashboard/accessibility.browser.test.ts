import { AgentError } from '../../../lib/hub/protocol';
import { useDashboard } from '../../support/dashboard/fixture';
import { sampleHistory } from '../../support/dashboard/sample-fleet';
import { DESKTOP, PHONE, type TestPage, violations } from '../../support/dashboard/visit';
import { eventually } from '../../support/eventually';

const open = useDashboard();

/** A theme changes only colours, so two runs are enough to cover both sizes and both themes. */
async function audit(visit: TestPage, what: string) {
  const { page } = visit;
  for (const [viewport, colorScheme] of [
    [PHONE, 'dark'],
    [DESKTOP, 'light'],
  ] as const) {
    await Promise.all([page.setViewportSize(viewport), page.emulateMedia({ colorScheme })]);
    const found = await violations(visit);
    const overflow = await page.evaluate(
      '[document.documentElement, document.querySelector("dialog")].some((box) => box?.scrollWidth > box?.clientWidth)',
    );
    expect({ what, colorScheme, found, overflow }).toEqual({ what, colorScheme, found: [], overflow: false });
  }
}

test('every page passes axe and fits, in both themes and on a phone', async () => {
  const visit = await open({ as: 'admin' });
  const { page, go, see, button } = visit;
  await sampleHistory(page);
  for (const [path, ...texts] of [
    ['', 'ap-south is stale since', /^now$/],
    ['sets/eu-west/games/arena', 'Back-off restarting', /^now$/],
    ['servers?q=-2', / of \d+ servers/],
    ['servers/eu-west/games/arena-23', 'Why it is stuck', 'the round has started'],
    ['servers/eu-west/worlds/valhalla-0?tab=backups', 'valhalla-0-day1'],
    ['servers/eu-west/worlds/valhalla-0?tab=details', 'ranked-5v5'],
    ['templates', 'A persistent world'],
    ['sets/no/such/set', 'There is no set'],
  ] as [string, ...string[]][]) {
    await go(path);
    for (const text of texts) await see(text);
    await audit(visit, path);
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await violations(visit, ['color-contrast'])).toEqual([]);
  }
  await button('Sign out').click();
  await see('Sign in with the token');
  await audit(visit, 'signing in');
  await page.getByLabel('Token').fill(visit.hub.tokens.roleless);
  await page.keyboard.press('Enter');
  await see('No access yet');
  await audit(visit, 'with no role');
});

test('every dialog passes axe and fits, in both themes and on a phone', async () => {
  const visit = await open({ as: 'admin' });
  const { page, go, see, button, dialog, eu } = visit;
  eu.script.scale = () => {
    const owner = { kind: 'git', name: 'Flux' } as const;
    throw new AgentError('NeedsConfirmation', 'owned', [{ field: 'replicas', owner, message: 'Flux will undo this' }]);
  };
  const further: Record<string, () => Promise<unknown>> = {
    Edit: () => dialog.getByLabel('Ops state').selectOption('Kill'),
    'Roll back': () => dialog.getByLabel('Revision').waitFor(),
    async Scale() {
      await dialog.getByLabel('Servers').fill('3');
      await button('Scale', dialog).click();
      await see('Flux will undo this');
    },
    async Allocate() {
      await audit(visit, 'Allocate, before');
      await button('Allocate', dialog).click();
      await see('is yours');
    },
  };
  for (const [path, ...names] of [
    ['sets/eu-west/games/arena', 'Scale', 'Allocate', 'Pause', 'Roll back'],
    ['sets/us-east/games/racing', 'Resume'],
    ['servers/eu-west/worlds/valhalla-0?tab=backups', 'Edit', 'Restart', 'Stop', 'Delete', 'Back up now', 'Restore'],
    ['servers/eu-west/worlds/old-world-0', 'Start'],
    ['templates', 'New server'],
  ]) {
    await go(path);
    for (const name of names) {
      await button(name).first().click();
      await dialog.waitFor();
      await further[name]?.();
      await audit(visit, name);
      await page.keyboard.press('Escape');
      await dialog.waitFor({ state: 'detached' });
    }
  }
});

test('the axe check and the content security policy check both detect a violation', async () => {
  const visit = await open({}, { samples: false });
  await visit.go('');
  await visit.see('Sign in with the token');
  await visit.page.evaluate(
    `document.querySelector('h1').style.color = '#eee'; document.querySelector('label').remove()`,
  );
  expect(await violations(visit)).toEqual([expect.stringMatching(/^color-contrast/), expect.stringMatching(/^label/)]);
  await visit.page.evaluate(`document.body.setAttribute('style', 'color: red')`);
  await eventually(() => visit.problems.length > 0);
  expect(visit.problems.splice(0)).toEqual([expect.stringContaining('style-src')]);
});

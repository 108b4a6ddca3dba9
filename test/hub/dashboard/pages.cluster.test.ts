import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { eventually, gameServerSetManifest, useScope } from '../../support';
import { launchChromium } from '../../support/dashboard/chromium';
import { openPage } from '../../support/dashboard/visit';
import { startDashboard } from '../../support/local-dashboard';

const scope = useScope();

test('actions in `shardkit dashboard` change the cluster, and the page updates', async () => {
  const container = { command: ['sh', '-c', 'echo "<b>ready</b>"; exec sleep 600'] };
  const [browser, { link, origin, stop }] = await Promise.all([
    launchChromium(),
    startDashboard(['-n', scope.namespace]),
    scope.apply(gameServerSetManifest('arena', { replicas: 1, real: true, container })),
  ]);
  scope.atEnd(() => Promise.all([browser.close(), stop()]));
  const { page, see, button, dialog, finish, problems } = await openPage(browser, [origin]);

  await page.goto(origin);
  await see('Open the link that');
  await page.goto(link);
  await page.getByRole('link', { name: 'arena', exact: true }).waitFor();
  expect(page.url()).toBe(`${origin}/#/`);
  await page.reload();
  await page.getByRole('link', { name: 'arena', exact: true }).click();
  await page.getByRole('link', { name: 'arena-0, Idle' }).waitFor();

  // The set was applied server-side, so its replicas have an owner.
  await button('Scale').click();
  await dialog.getByLabel('Servers').fill('2');
  await button('Scale', dialog).click();
  await see('whose next run may undo this');
  expect((await scope.get(GameServerSets, 'arena')).spec.replicas).toBe(1);
  await dialog.getByLabel('Change it all the same').check();
  await finish('Scale');
  expect((await scope.get(GameServerSets, 'arena')).spec.replicas).toBe(2);
  await page.getByRole('link', { name: 'arena-1' }).waitFor();

  await page.getByRole('link', { name: 'arena-0' }).click();
  await see('<b>ready</b>');
  await button('Edit').click();
  await dialog.getByLabel('Ops state').selectOption('Maintaining');
  await finish('Apply');
  await eventually(async () => (await scope.get(GameServers, 'arena-0')).spec.opsState === 'Maintaining');
  await see('Maintenance');
  await page.getByRole('link', { name: 'Events' }).click();
  await see(/local:.*Maintaining/);

  await stop();
  await see('Reconnecting to the hub');
  expect(problems).toEqual([]);
});

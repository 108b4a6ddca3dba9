import { GameServerSets } from '../../../lib/api/game-server-set';
import { Services } from '../../../lib/api/kubernetes/resources';
import { consistently, eventually, usePlatform } from '../../support';
import { gameSets } from '../../support/game-sets';
import { webServers } from '../../support/web-server';

const scope = usePlatform({ portable: true });
const { settled, tell } = gameSets(scope);
const { manifestOf, occupy, adopted, expire, expectAnswer, expectGone } = webServers(scope);

async function start(name: string) {
  const input = manifestOf(name, 8080, { service: { type: 'LoadBalancer' } });
  await scope.kubectl(['apply', '-f', '-'], { input });
  await settled(name);
  await adopted(name);
  return (...flags: string[]) => scope.kubectl(['delete', '-f', '-', ...flags], { input });
}

test.concurrent('kubectl delete -f leaves an occupied server its LoadBalancer Service until it empties', async () => {
  const remove = await start('busy');
  await occupy('busy-0');
  const [{ nodePort }] = (await scope.get(Services, 'busy')).spec.ports;
  await eventually(() => expectAnswer(nodePort, 8080));
  await expect(remove('--wait=false')).rejects.toThrow(/kubectl delete gss busy.*goes by itself/);
  expect((await scope.get(GameServerSets, 'busy')).metadata.deletionTimestamp).toBeDefined();
  await consistently(async () => {
    expect((await scope.get(Services, 'busy')).metadata.deletionTimestamp).toBeUndefined();
    await expectAnswer(nodePort, 8080);
  });
  await tell('busy-0', { opsState: 'None' });
  await expire('busy');
  await expectGone('busy');
});

test.concurrent('kubectl delete -f of an idle server is not refused', async () => {
  await (
    await start('idle')
  )();
  await expectGone('idle');
});

import { Label } from '../../../lib/api/game-server/keys';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { PROTECTED_LABEL } from '../../../lib/api/protection';
import { eventually, gameServerSetManifest, images, simulate, useScope } from '../../support';
import { gameSets } from '../../support/game-sets';
import { operate, operateForJson } from '../../support/operations';

const scope = useScope();
const { make, tell } = gameSets(scope);
const [GOOD, BAD] = [images.busybox1, images.busybox2];
const imagesOf = async (name: string) =>
  (await scope.list(Pods, `${Label.ownerSet}=${name}`)).map(({ spec }) => spec.containers[0].image);
jest.setTimeout(300_000);

test.concurrent.each(
  ['InPlaceIfPossible', 'ReCreate'].flatMap((podUpdatePolicy) => [
    { podUpdatePolicy, cure: 'fix', image: images.busybox1Again, exitCode: 7 },
    { podUpdatePolicy, cure: 'rollback', image: GOOD, exitCode: 0 },
  ]),
)(
  '$podUpdatePolicy: a build with no probe that soon exits with $exitCode stops at one server, until a $cure',
  async ({ podUpdatePolicy, cure, image, exitCode }) => {
    const name = `${podUpdatePolicy.toLowerCase()}-${cure}`;
    const game = `trap exit TERM; [ $VERSION = 1 ] && life=infinity || life=4; sleep $life & wait; exit ${exitCode}`;
    const options = { real: true, replicas: 3, container: { args: ['sh', '-c', game] } };
    const spec = { updateStrategy: { rollingUpdate: { podUpdatePolicy } } };
    const deploy = (image: string) =>
      operate(['deploy', '-', '-n', scope.namespace], {
        input: [gameServerSetManifest(name, { ...options, spec, image })],
      });
    const why = async (id: number) =>
      (await operateForJson(['why', `${name}-${id}`, '-n', scope.namespace])).reasons.map(({ reason }) => reason);
    expect(await deploy(GOOD)).toMatchObject({ code: 0, stderr: expect.not.stringContaining('stays up') });

    expect(await deploy(BAD)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(new RegExp(`is stalled \\(CrashLoop\\): pod ${name}-2 .*exit code ${exitCode}`)),
    });
    expect(await imagesOf(name)).toEqual([GOOD, GOOD, BAD]);
    expect(await why(2)).toContain('CrashLoop');
    expect(await why(0)).toContain('RolloutHalted');

    expect(await deploy(image)).toMatchObject({ code: 0, stderr: expect.not.stringContaining('stalled') });
    expect(await imagesOf(name)).toEqual([image, image, image]);
  },
);

test.concurrent(
  'an unready, protected server does not block the update of idle ones, and a bad build still halts',
  async () => {
    const options = { replicas: 3, spec: { shardkit: { protection: {} } } };
    await make('held', options);
    await tell('held-1', { opsState: 'Allocated' });
    await eventually(async () => (await scope.get(Pods, 'held-1')).metadata.labels[PROTECTED_LABEL] === 'true');
    await scope.steer(Pods, 'held-1', simulate.unready);
    await eventually(async () => (await scope.get(Pods, 'held-1')).status.containerStatuses[0].ready === false);

    await scope.apply(gameServerSetManifest('held', { ...options, image: 'crash:2' }));
    await eventually(async () => {
      const { reasons } = await operateForJson(['why', 'held-2', '-n', scope.namespace]);
      expect(reasons).toContainEqual(expect.objectContaining({ reason: 'CrashLoop' }));
    });
    expect(await imagesOf('held')).toEqual([GOOD, GOOD, 'crash:2']);

    await scope.apply(gameServerSetManifest('held', { ...options, image: images.busybox2 }));
    await eventually(async () => expect(await imagesOf('held')).toEqual([images.busybox2, GOOD, images.busybox2]));
  },
);

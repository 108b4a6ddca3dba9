import { Label } from '../../../lib/api/game-server/keys';
import { StatefulSets } from '../../../lib/api/stateful-set';
import { eventually, gameServerSetManifest, usePlatform } from '../../support';
import { claimTemplate, parallelSet, statefulSet } from '../../support/stateful-sets';

const scope = usePlatform({ portable: true });
const rollingUpdate = { podUpdatePolicy: 'InPlaceOnly' };
const container = { args: ['--hard'] };

/** The webhooks fail open, so writes are admitted until the API server trusts their certificate. */
const refuses = (manifest: object, text: string) =>
  eventually(() => expect(scope.apply(manifest, { dryRun: 'All' })).rejects.toThrow(text));

test.concurrent('InPlaceOnly refuses a change that needs a new pod, in either kind of set', async () => {
  await scope.apply(parallelSet('only', { replicas: 0, rollingUpdate }));
  await refuses(parallelSet('only', { rollingUpdate, container }), 'spec.template.spec.containers[0].args: cannot');
  await scope.apply(parallelSet('only', { replicas: 0, rollingUpdate, image: 'game:2' }));

  const options = { replicas: 0, spec: { updateStrategy: { rollingUpdate } } };
  await scope.apply(gameServerSetManifest('arena', options));
  await refuses(
    gameServerSetManifest('arena', { ...options, container }),
    'spec.gameServerTemplate.spec.containers[0].args: cannot',
  );
});

test.concurrent('claim templates that existing claims could not follow are refused', async () => {
  const sized = (name: string, storage: string, className: string) => {
    const volumeClaimUpdateStrategy = { type: 'OnPodRollingUpdate' };
    const spec = { volumeClaimTemplates: [claimTemplate(storage, className)], volumeClaimUpdateStrategy };
    return parallelSet(name, { replicas: 0, spec });
  };
  await scope.apply(sized('fixed', '1Gi', 'standard'));
  await refuses(sized('fixed', '1Gi', 'expandable'), 'spec.volumeClaimTemplates[0].spec.storageClassName: cannot');
  await refuses(sized('fixed', '2Gi', 'standard'), 'requests.storage: cannot grow, since StorageClass standard');
  await scope.apply(sized('grows', '1Gi', 'expandable'));
  await scope.apply(sized('grows', '2Gi', 'expandable'));
});

test.concurrent('delete protection lasts until the set is empty', async () => {
  const set = statefulSet(scope, 'guarded', { replicas: 1 });
  await set.settle();
  await scope.patch(StatefulSets, 'guarded', { metadata: { labels: { [Label.deleteProtection]: 'Cascading' } } });
  await eventually(() =>
    expect(scope.kubectl(['delete', 'asts/guarded', '--dry-run=server'])).rejects.toThrow('scale to 0'),
  );
  await set.settle({ replicas: 0 });
  await scope.delete(StatefulSets, 'guarded');
  expect(await scope.find(StatefulSets, 'guarded')).toBeUndefined();
});

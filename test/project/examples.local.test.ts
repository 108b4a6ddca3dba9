import { App, Chart } from 'cdk8s';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ControllerImage, GamePlatform, GameServerSet } from 'shardkit';
import { serializer, synth } from 'shardkit/testing';
import { parse } from 'yaml';
import { readBundle, readBundles } from '../../lib/image/bundles';
import { exampleApps, EXAMPLES, isOfPlatform } from '../support/examples';
import { platformObjects, publishedImage } from '../support/platform-objects';

jest.mock('../../lib/image/bundles', () => {
  const real = jest.requireActual('../../lib/image/bundles');
  return { ...real, readBundle: jest.fn(real.readBundle), readBundles: jest.fn(real.readBundles) };
});

expect.addSnapshotSerializer(serializer);

// The platform has tests of its own, and dist/gitops shows each change to it.
test.each(EXAMPLES)('the games of %s', (name) => {
  expect(
    exampleApps(name)
      .flatMap((app) => synth(app))
      .filter((object) => !isOfPlatform(object)),
  ).toMatchSnapshot();
});

test('files are named in the order in which to apply them, even with the games declared first', () => {
  const outdir = mkdtempSync(join(tmpdir(), 'shardkit-order-'));
  const filesOf = (...ids: string[]) => {
    const app = new App({ outdir: join(outdir, ids.join()) });
    const charts = Object.fromEntries(ids.map((id) => [id, new Chart(app, id)]));
    if (charts.games) new GameServerSet(charts.games, 'arena', { image: 'arena:1' });
    new GamePlatform(charts.platform, 'platform', { image: publishedImage, crds: false });
    app.synth();
    return readdirSync(app.outdir).sort();
  };
  try {
    const numbered = ['0000-platform.k8s.yaml', '0001-games.k8s.yaml'];
    expect(filesOf('platform', 'games')).toEqual(numbered);
    expect(filesOf('games', 'platform')).toEqual(numbered);
    expect(filesOf('platform')).toEqual(['platform.k8s.yaml']);
  } finally {
    rmSync(outdir, { recursive: true });
  }
});

test.each([
  { choice: 'inline', image: () => ControllerImage.inline() },
  { choice: 'built', image: () => ControllerImage.build({ repository: 'registry.example.com:5000/shardkit' }) },
])("a release with other controller code leaves a user's snapshot of the $choice platform alone", ({ image }) => {
  const release = (size: number) => {
    const code = randomBytes(size);
    jest.mocked(readBundle).mockReturnValue(code);
    jest.mocked(readBundles).mockReturnValue(new Map([['game-manager.js', code]]));
    return platformObjects({ image: image(), crds: false });
  };
  const [before, after] = [release(1000), release(200_000)];
  expect(after).not.toEqual(before);
  expect(serializer.serialize(after)).toBe(serializer.serialize(before));
  const deployment = after.find(({ kind }) => kind === 'Deployment');
  const [printed] = parse(serializer.serialize(deployment)).spec.template.spec.containers;
  expect(printed.args).toEqual(deployment.spec.template.spec.containers[0].args);
});

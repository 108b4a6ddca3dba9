// Three environments in two regions. Each of the six clusters gets a folder, and all of them share `crds`.
// `shardkit plan OLD NEW` on the whole output compares each folder with its own.
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { ControllerImage, GamePlatform, GamePlatformCrds, GameServerSet, Network } from 'shardkit';

const outdir = process.env.CDK8S_OUTDIR ?? 'dist';
const image = ControllerImage.build({ repository: 'registry.example.com/shardkit' });

// A build is promoted by copying its version to the next line.
const environments = {
  dev: { version: '1.6.0', replicas: 1 },
  staging: { version: '1.5.1', replicas: 2 },
  production: { version: '1.4.2', replicas: 40 },
};
const regions = { eu: 'gke', us: 'eks' } as const;

const shared = new App({ outdir: join(outdir, 'crds') });
new GamePlatformCrds(new Chart(shared, 'crds'), 'crds');
shared.synth();

for (const [environment, { version, replicas }] of Object.entries(environments)) {
  for (const [region, cluster] of Object.entries(regions)) {
    const app = new App({ outdir: join(outdir, `${environment}-${region}`) });
    new GamePlatform(new Chart(app, 'platform'), 'platform', {
      cluster,
      image,
      crds: false,
      podDefaults: { labels: { 'example.com/environment': environment } },
    });
    new GameServerSet(new Chart(app, 'games', { namespace: 'default' }), 'arena', {
      image: `registry.example.com/arena:${version}`,
      replicas,
      env: { REGION: region },
      ports: [{ name: 'game', port: 8303, protocol: 'UDP' }],
      network: Network.hostPort(),
    });
    app.synth();
  }
}

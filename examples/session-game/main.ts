// Short matches: a matchmaker takes idle servers, and the set grows and shrinks around it. It needs the platform installed.
import { App, Chart, Duration } from 'cdk8s';
import { ServiceAccount } from 'cdk8s-plus-27';
import { GameServerSet, Network } from 'shardkit';

const app = new App();
const games = new Chart(app, 'games', { namespace: 'default' });

const duels = new GameServerSet(games, 'duels', {
  image: 'registry.example.com/duels:5.1',
  ports: [{ name: 'game', port: 7777, protocol: 'UDP' }],
  network: Network.hostPort(),
  autoscaling: {
    idle: 2,
    max: 200,
    schedules: [{ start: '0 18 * * FRI', timeZone: 'Europe/Berlin', duration: Duration.hours(6), idle: 20 }],
  },
  // No match lasts this long, so neither a rollout nor a node upgrade cuts one short.
  protection: { maxWait: Duration.minutes(45) },
  // This game loads its maps for 20 seconds, so a bad build may take that long to crash.
  updateStrategy: { maxUnavailable: '25%', minUptime: Duration.seconds(30) },
});

duels.grantAllocate(
  new ServiceAccount(games, 'matchmaker', { metadata: { name: 'matchmaker' }, automountToken: true }),
);

app.synth();

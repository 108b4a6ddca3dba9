// Short matches in lobbies of four. The game is game.mjs, and runs as it is once the platform is installed:
//
//   shardkit allocate guess --seats 1 --label highest=20   # prints an address
//   nc -u HOST PORT                                        # then type "join ada"
import { App, Chart, Duration } from 'cdk8s';
import { ServiceAccount } from 'cdk8s-plus-27';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GameServerSet, Network } from 'shardkit';

const app = new App();
const games = new Chart(app, 'games', { namespace: 'default' });

const guess = new GameServerSet(games, 'guess', {
  image: 'docker.io/library/node:24-slim',
  command: ['node', '/game/game.mjs'],
  files: { '/game/game.mjs': readFileSync(join(__dirname, 'game.mjs'), 'utf8') },
  ports: [{ name: 'game', port: 7777, protocol: 'UDP' }],
  network: Network.hostPort(),
  agonesSdk: true,
  lists: { players: { capacity: 4 } },
  autoscaling: {
    freeSeats: 4,
    max: 200,
    schedules: [{ start: '0 18 * * FRI', timeZone: 'Europe/Berlin', duration: Duration.hours(6), freeSeats: 12 }],
  },
  // No match lasts this long, so a lobby that everybody has walked out of holds up no rollout for good.
  protection: { maxWait: Duration.minutes(45) },
  updateStrategy: { maxSurge: '25%' },
});

guess.grantAllocate(
  new ServiceAccount(games, 'matchmaker', { metadata: { name: 'matchmaker' }, automountToken: true }),
);

app.synth();

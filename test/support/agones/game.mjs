// A game built on Agones' own Node.js SDK. It listens on its Passthrough port, and makes the calls that it is sent.
import AgonesSDK from '@google-cloud/agones-sdk';
import { createSocket } from 'node:dgram';

const sdk = new AgonesSDK();
const seen = [];
const errors = [];

async function main() {
  await sdk.connect();
  const first = await sdk.getGameServer();
  sdk.watchGameServer(
    (server) => seen.push(server),
    (error) => errors.push(error.message),
  );
  const pings = setInterval(() => sdk.health((error) => errors.push(error.message)), 500);
  const own = {
    first: () => first,
    states: () => seen.map(({ status }) => status.state),
    lastSeen: () => seen.at(-1),
    errors: () => errors,
    stopPinging: () => clearInterval(pings),
  };
  const socket = createSocket('udp4').on('message', async (packet, { address, port }) => {
    const [name, ...args] = JSON.parse(packet);
    const target = [own, sdk, sdk.beta].find((one) => name in one);
    const reply = await (async () => ({ result: await target[name](...args) }))().catch(({ message }) => ({ message }));
    socket.send(JSON.stringify(reply), port, address);
  });
  socket.bind(first.status.portsList[0].port);
  if (!process.env.STAY_UNREADY) await sdk.ready();
}

process.on('SIGTERM', async () => {
  console.log(`stopping in state ${(await sdk.getGameServer()).status.state}`);
  process.exit();
});
void main();

// Guess the number, over UDP. It calls the Agones SDK's REST API, and needs nothing but Node.
//
//   join NAME   takes a seat
//   guess N     answers "higher", "lower", or "NAME wins", which ends the match
import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';

async function sdk(method, path, body) {
  const url = `http://localhost:${process.env.AGONES_SDK_HTTP_PORT}${path}`;
  const response = await fetch(url, { method, body: body && JSON.stringify(body) });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.message);
  return reply;
}

const players = new Map();
let secret;

async function answer(command, argument, sender) {
  if (command === 'join') {
    const { object_meta: metadata, status } = await sdk('GET', '/gameserver');
    if (status.state !== 'Allocated') return 'ask the matchmaker for a seat';
    // The matchmaker chose the range. Adding the player takes one of the seats that it promised.
    const highest = Number(metadata.labels.highest ?? 100);
    await sdk('POST', '/v1beta1/lists/players:addValue', { value: argument });
    players.set(sender, argument);
    secret ??= randomInt(1, highest + 1);
    return `guess a number from 1 to ${highest}`;
  }
  if (command !== 'guess' || !players.has(sender)) return 'send "join NAME", and then "guess N"';
  if (Number(argument) !== secret) return Number(argument) < secret ? 'higher' : 'lower';
  return `${players.get(sender)} wins`;
}

const socket = createSocket('udp4');
socket.on('message', async (packet, { address, port }) => {
  const [command, argument = ''] = packet.toString().trim().split(' ');
  const reply = await answer(command, argument, `${address}:${port}`).catch((error) => error.message);
  socket.send(`${reply}\n`, port, address);
  if (reply === `${players.get(`${address}:${port}`)} wins`) await sdk('POST', '/shutdown');
});
socket.bind(7777, () => sdk('POST', '/ready'));

setInterval(() => sdk('POST', '/health', {}).catch(console.error), 2000);
process.on('SIGTERM', () => process.exit());

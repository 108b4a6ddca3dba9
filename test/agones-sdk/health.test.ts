import { HealthCheck } from '../../lib/agones-sdk/health';
import { HEALTH_DEFAULTS } from '../../lib/api/agones-sdk/schema';

const START = new Date(0).toISOString();

/** The second at which the game is reported, if it is within ten minutes. */
function reportedAt({ pings = (_: number) => false, state = 'Ready', health = {}, foundRunning = false }) {
  const view: any = { state, gameStart: START, health: { ...HEALTH_DEFAULTS, ...health } };
  const check = new HealthCheck({ ...view, gameStart: foundRunning ? START : undefined });
  for (let second = 1; second <= 600; second++) {
    if (pings(second)) check.ping(second * 1000);
    if (second % 5 === 0 && check.check(view, second * 1000)) return second;
  }
}

test.each([
  { rule: 'a game is reported 15 to 20 s after its last ping', pings: (second) => second <= 30, at: 50 },
  { rule: "Unreal's ping every 10 s is enough", pings: (second) => second % 10 === 1, at: undefined },
  { rule: 'a game that is not Ready has its start-up period', state: 'Scheduled', at: 130 },
  { rule: 'a longer initial delay wins', state: 'Scheduled', health: { initialDelaySeconds: 300 }, at: 310 },
  { rule: 'a disabled check reports nothing', health: { disabled: true }, at: undefined },
  { rule: 'an idle game whose stream broke with the last sidecar is reported', foundRunning: true, at: 15 },
  { rule: 'such a game is left alone during its match', state: 'Allocated', foundRunning: true, at: undefined },
  {
    rule: 'that game is checked again once it pings',
    state: 'Allocated',
    foundRunning: true,
    pings: (second) => second === 100,
    at: 120,
  },
])('$rule', ({ at, ...game }) => expect(reportedAt(game)).toBe(at));

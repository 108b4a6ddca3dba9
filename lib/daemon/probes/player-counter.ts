import type { Pod } from 'kubernetes-types/core/v1';
import { Pods } from '../../api/core';
import { playersOn } from '../../api/probing';
import type { Stored } from '../../api/resource';
import { PLAYER_QUERY_DEFAULTS, type PlayerQuery, type Players } from '../../api/schema/players';
import { messageOf } from '../../runtime/log';
import type { NodeContext } from '../context';
import { countPlayers, type Subject } from './attempt';
import { answered, missed, type PlayerTally } from './head-count';
import { type Instance, PeriodicCheck } from './periodic-check';
import { CannotRun, StartFailures } from './start-failures';

/** A game that is starting answers nothing, so silence is worth an event only when it lasts. */
const MISSES_BEFORE_WARNING = 12;

/** Counts the players of one pod, going on from what the pod shows. */
export class PlayerCounter extends PeriodicCheck {
  readonly startFailures = new StartFailures(this.changed);
  private tally: PlayerTally;
  private query: PlayerQuery = {};

  constructor(context: NodeContext, pod: Stored<Pod>, changed: () => void) {
    super(context, pod, changed);
    this.tally = { shown: playersOn(pod), shownAtMs: -Infinity, latest: undefined, misses: 0 };
  }

  get players(): Players | undefined {
    return this.tally.shown;
  }

  follow(pod: Stored<Pod>, query: PlayerQuery): void {
    const { containerName = '', periodSeconds = PLAYER_QUERY_DEFAULTS.periodSeconds } = (this.query = query);
    const voided = this.track(pod, { containerName, initialDelayMs: 0, periodMs: periodSeconds * 1000 }, false);
    if (voided || !this.instance?.running) this.tally = { ...missed(this.tally, 1), misses: 0 };
  }

  protected async visit(subject: Subject, { running }: Instance): Promise<() => void> {
    const { events, manager } = this.context;
    const { failureThreshold = PLAYER_QUERY_DEFAULTS.failureThreshold } = this.query;
    if (!running) return () => {};
    try {
      const answer = await countPlayers(this.query, subject);
      return () => this.adopt(answered(this.tally, answer, manager.clock.now()));
    } catch (error) {
      return () => {
        if (error instanceof CannotRun) this.startFailures.failed(error);
        else this.startFailures.clear();
        this.adopt(missed(this.tally, failureThreshold));
        if (this.tally.misses !== MISSES_BEFORE_WARNING) return;
        events.warning(Pods, this.pod, 'PlayersUnknown', `cannot count players: ${messageOf(error)}`);
      };
    }
  }

  private adopt(tally: PlayerTally): void {
    if (tally.misses === 0) this.startFailures.clear();
    const before = this.tally.shown;
    this.tally = tally;
    if (tally.shown !== before) this.changed();
  }
}

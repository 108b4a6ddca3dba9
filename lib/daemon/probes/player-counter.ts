import type { Pod } from 'kubernetes-types/core/v1';
import { Pods } from '../../api/kubernetes/resources';
import { countRequestOn, playersOfGame } from '../../api/probes/annotations';
import type { Stored } from '../../api/kubernetes/object';
import { PLAYER_QUERY_DEFAULTS, type PlayerQuery, type Players } from '../../api/probes/players';
import { messageOf } from '../../runtime/log';
import { countPlayers, type ProbeTarget } from './attempt';
import { withAnswer, withFailedQuery, type PlayerCountState } from './head-count';
import { type ContainerInstance, PeriodicCheck } from './periodic-check';
import { ExecStartError, StartFailures } from './start-failures';

/** A game that is starting answers nothing, so silence is worth an event only when it lasts. */
const MISSES_BEFORE_WARNING = 12;
const NO_COUNT: PlayerCountState = { shown: undefined, shownAtMs: -Infinity, latest: undefined, misses: 0 };

/** Counts the players of one pod, going on from what the pod shows. */
export class PlayerCounter extends PeriodicCheck {
  readonly startFailures = new StartFailures(this.changed);
  /** The last request for a count after which one began and succeeded. */
  answer: string | undefined;
  private request: string | undefined;
  private tally: PlayerCountState = NO_COUNT;
  private query: PlayerQuery | undefined;

  get players(): Players | undefined {
    return this.tally.shown;
  }

  follow(pod: Stored<Pod>, query: PlayerQuery): void {
    const { containerName = '', periodSeconds = PLAYER_QUERY_DEFAULTS.periodSeconds } = query;
    if (!this.query) this.tally = { ...NO_COUNT, shown: playersOfGame(pod, query) };
    this.query = query;
    const voided = this.track(pod, { containerName, initialDelayMs: 0, periodMs: periodSeconds * 1000 }, false);
    // The players went with the game's process.
    if (voided || !this.instance?.running) this.tally = NO_COUNT;
    const request = countRequestOn(pod);
    if (request?.answered === false && request.id !== this.request) this.hurry();
    this.request = request?.id;
  }

  protected async visit(subject: ProbeTarget, { running }: ContainerInstance): Promise<() => void> {
    const { events, manager } = this.context;
    const { query = {}, request } = this;
    const { failureThreshold = PLAYER_QUERY_DEFAULTS.failureThreshold } = query;
    if (!running) return () => {};
    try {
      const answer = await countPlayers(query, subject);
      return () => this.adopt(withAnswer(this.tally, answer, manager.clock.now()), request);
    } catch (error) {
      return () => {
        if (error instanceof ExecStartError) this.startFailures.failed(error);
        else this.startFailures.clear();
        this.adopt(withFailedQuery(this.tally, failureThreshold));
        if (this.tally.misses !== MISSES_BEFORE_WARNING) return;
        events.warning(Pods, this.pod, 'PlayersUnknown', `cannot count players: ${messageOf(error)}`);
      };
    }
  }

  private adopt(tally: PlayerCountState, answer = this.answer): void {
    if (tally.misses === 0) this.startFailures.clear();
    const isNews = tally.shown !== this.tally.shown || answer !== this.answer;
    [this.tally, this.answer] = [tally, answer];
    if (isNews) this.changed();
  }
}

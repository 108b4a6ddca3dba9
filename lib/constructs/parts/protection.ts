import type { Duration } from 'cdk8s';
import type { GameServerSetSpec } from '../../api/game-server-set';
import { DEFAULT_MAX_WAIT_SECONDS } from '../../api/protection';
import type { Part } from '../workload/part';
import { formatValue, PropError, rejectUnknownProps } from '../workload/prop-error';
import { secondsOf } from '../workload/units';

/** How long an occupied server is waited for. */
export interface Protection {
  /** Counted from when a rollout, a scale-down or a drain first asks to disrupt the server. @default Duration.hours(1) */
  readonly maxWait?: Duration;
  /** Whether a server counts as occupied just for being Maintaining. @default true */
  readonly maintaining?: boolean;
}

export interface ProtectionOptions {
  /**
   * Makes rollouts, scale-downs, node drains and the set's deletion wait for a server that is Allocated or Maintaining, or
   * has players, until it empties. `true` takes the defaults, and `false` protects no server.
   *
   * @default - on; without `autoscaling` or `players`, as `{ maintaining: false }`
   */
  readonly protection?: boolean | Protection;
}

type Props = ProtectionOptions & { readonly players?: unknown; readonly autoscaling?: unknown };

export const protection: Part<Props, GameServerSetSpec, ProtectionOptions> = {
  fields: { protection: 'shardkit.protection' },
  spec(props, { defaults, target }) {
    if (props.protection === undefined && (!defaults || target !== 'shardkit')) return undefined;
    // In a set with neither prop, operators use Maintaining to pick the servers to update, so it must not protect them.
    const { protection = (props.players ?? props.autoscaling) !== undefined || { maintaining: false } } = props;
    if (protection === false) return { shardkit: { protection: { enabled: false } } };
    if (protection !== true && (typeof protection !== 'object' || protection === null || 'toSeconds' in protection)) {
      throw new PropError(
        'protection',
        `must be true, false or { maxWait: Duration.hours(2) }, got ${formatValue(protection)}`,
      );
    }
    if (protection !== true) rejectUnknownProps(protection, ['maxWait', 'maintaining'], 'protection');
    const given = protection === true ? undefined : secondsOf(protection.maxWait, 'protection.maxWait');
    const maxWaitSeconds = given ?? (defaults ? DEFAULT_MAX_WAIT_SECONDS : undefined);
    return {
      shardkit: {
        protection: { maxWaitSeconds, maintaining: protection === true ? undefined : protection.maintaining },
      },
    };
  },
};

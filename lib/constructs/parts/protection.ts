import type { Duration } from 'cdk8s';
import type { GameServerSetSpec } from '../../api/game-server-set';
import { DEFAULT_MAX_WAIT_SECONDS } from '../../api/protection';
import type { Part } from '../workload/part';
import { formatValue, PropError, rejectUnknownProps } from '../workload/prop-error';
import { secondsOf } from '../workload/units';

/** How long an occupied server is waited for. */
export interface Protection {
  /** Counted from when a rollout, a scale-down or a drain first asks to disrupt the server. @default - an hour, and no limit with `agonesSdk` */
  readonly maxWait?: Duration;
  /** Whether a server counts as occupied just for being Maintaining. @default true */
  readonly maintaining?: boolean;
  /** `AllowDrains` lets a node drain end a match, and `Allow` also a node autoscaler. @default 'Wait' */
  readonly evictions?: 'Wait' | 'AllowDrains' | 'Allow';
}

export interface ProtectionOptions {
  /**
   * Makes rollouts, scale-downs, node drains and the set's deletion wait for a server that is Allocated or Maintaining, or
   * has players, until it empties. `true` takes the defaults, and `false` protects no server.
   *
   * @default - on; without `autoscaling`, `players` or `agonesSdk`, as `{ maintaining: false }`
   */
  readonly protection?: boolean | Protection;
}

type Props = ProtectionOptions & {
  readonly players?: unknown;
  readonly autoscaling?: unknown;
  readonly agonesSdk?: unknown;
};

export const protection: Part<Props, GameServerSetSpec, ProtectionOptions> = {
  fields: { protection: 'shardkit.protection' },
  spec(props, { defaults, target }) {
    if (props.protection === undefined && (!defaults || target !== 'shardkit')) return undefined;
    // In a set with none of these props, operators use Maintaining to pick the servers to update, so it must not protect them.
    const {
      protection = (props.players ?? props.autoscaling) !== undefined || !!props.agonesSdk || { maintaining: false },
    } = props;
    if (protection === false) return { shardkit: { protection: { enabled: false } } };
    if (protection !== true && (typeof protection !== 'object' || protection === null || 'toSeconds' in protection)) {
      throw new PropError(
        'protection',
        `must be true, false or { maxWait: Duration.hours(2) }, got ${formatValue(protection)}`,
      );
    }
    if (protection !== true) rejectUnknownProps(protection, ['maxWait', 'maintaining', 'evictions'], 'protection');
    const { maxWait, maintaining, evictions } = protection === true ? ({} as Protection) : protection;
    const maxWaitSeconds =
      secondsOf(maxWait, 'protection.maxWait') ?? (defaults && !props.agonesSdk ? DEFAULT_MAX_WAIT_SECONDS : undefined);
    return {
      shardkit: {
        protection: { maxWaitSeconds, maintaining, evictions },
      },
    };
  },
};

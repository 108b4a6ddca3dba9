import type { Secret } from 'kubernetes-types/core/v1';
import { imageOf, type ListedPull } from '../../api/image-pull';
import { PULL_DEFAULTS } from '../../api/image-pull/fields';
import { mirrored, type PodDefaults } from '../../api/platform/pod-defaults';
import { backoffMs, type Clock } from '../../runtime/clock';
import { GrpcCode, hasGrpcCode } from '../../runtime/grpc/client';
import { messageOf } from '../../runtime/log';
import type { ContainerRuntime } from '../cri/container-runtime';
import { type CredentialPluginOptions, pluginCredentials } from './credential-plugins';
import { credentialsFor, isSecretAllowedFor } from './credentials';

export interface PullContext {
  readonly runtime: Pick<ContainerRuntime, 'imageId' | 'pull'>;
  readonly clock: Clock;
  readonly plugins?: CredentialPluginOptions | undefined;
  readonly podDefaults?: PodDefaults | undefined;
  /** Returns undefined if the Secret does not exist. Called at each attempt, so that a corrected password is used. */
  secret(name: string): Promise<Secret | undefined>;
}

/** Returns the image's ID, or rejects with the last attempt's error. */
export async function pullImage(pull: ListedPull, context: PullContext, signal: AbortSignal): Promise<string> {
  const { clock } = context;
  const { timeoutSeconds, backoffLimit, activeDeadlineSeconds } = { ...PULL_DEFAULTS, ...pull.wanted.pullPolicy };
  const deadlineMs = clock.monotonic() + (activeDeadlineSeconds ?? Infinity) * 1000;
  const limitMs = (timeoutSeconds || PULL_DEFAULTS.timeoutSeconds) * 1000;
  for (let failures = 0; ;) {
    const leftMs = Math.min(limitMs, deadlineMs - clock.monotonic());
    try {
      return await pullWhenRuntimeIsUp(pull, context, { endMs: clock.monotonic() + leftMs, signal });
    } catch (cause) {
      const timedOut = hasGrpcCode(cause, GrpcCode.DeadlineExceeded);
      const error = timedOut ? new Error(`the pull timed out after ${Math.round(leftMs / 1000)} s`) : cause;
      if (++failures > backoffLimit) throw error;
      await clock.sleep(Math.min(backoffMs(failures, 1000, 30_000), deadlineMs - clock.monotonic()), signal);
      signal.throwIfAborted();
      if (clock.monotonic() >= deadlineMs) {
        throw new Error(`pulling exceeds the activeDeadlineSeconds: ${messageOf(error)}`, { cause });
      }
    }
  }
}

/** Waits while the runtime is restarting. That counts against the attempt's timeout, but not against `backoffLimit`. */
async function pullWhenRuntimeIsUp(pull: ListedPull, context: PullContext, limits: AttemptLimits): Promise<string> {
  for (;;) {
    try {
      return await pullOnce(pull, context, limits);
    } catch (error) {
      if (!hasGrpcCode(error, GrpcCode.Unavailable) || context.clock.monotonic() + 1000 >= limits.endMs) throw error;
      await context.clock.sleep(1000, limits.signal);
      limits.signal.throwIfAborted();
    }
  }
}

interface AttemptLimits {
  readonly endMs: number;
  readonly signal: AbortSignal;
}

async function pullOnce(
  pull: ListedPull,
  { runtime, clock, secret, plugins, podDefaults = {} }: PullContext,
  { endMs, signal }: AttemptLimits,
): Promise<string> {
  const {
    repository,
    wanted,
    image: { pullSecrets = [], sandboxConfig },
  } = pull;
  const image = mirrored(imageOf({ repository, tag: wanted.tag }), podDefaults);
  const present = wanted.imagePullPolicy === 'Always' ? undefined : await runtime.imageId(image);
  if (present) return present;

  const secrets = await Promise.all(pullSecrets.flatMap(({ name }) => (name ? [secret(name)] : [])));
  const credentials = credentialsFor(
    image,
    secrets.flatMap((found) => (found && isSecretAllowedFor(found, wanted) ? [found] : [])),
  );
  const provided = plugins && (await pluginCredentials(image, plugins, signal));
  credentials.push(...(provided?.credentials ?? []));
  let failure: unknown;
  for (const credential of credentials.length > 0 ? credentials : [undefined]) {
    const request = { image, credential, labels: sandboxConfig?.labels, annotations: sandboxConfig?.annotations };
    try {
      return await runtime.pull(request, endMs - clock.monotonic(), signal);
    } catch (error) {
      if (hasGrpcCode(error, GrpcCode.DeadlineExceeded, GrpcCode.Canceled, GrpcCode.Unavailable)) throw error;
      failure = error;
    }
  }
  if (!provided?.failures.length) throw failure;
  throw new Error([messageOf(failure), ...provided.failures].join('; '), { cause: failure });
}

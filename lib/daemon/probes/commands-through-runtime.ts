import { GrpcCode, hasGrpcCode } from '../../runtime/grpc/client';
import { messageOf } from '../../runtime/log';
import type { ContainerRuntime } from '../cri/container-runtime';
import { timedOut, TOO_MUCH_OUTPUT } from './commands';
import type { ProbeContext } from './context';
import { ExecStartError } from './start-failures';

export function commandsThroughRuntime(
  runtime: Pick<ContainerRuntime, 'containerOf' | 'exec'>,
): ProbeContext['commandsIn'] {
  return (pod, containerName, containerID) => {
    let id: string | undefined;
    return async (command, timeoutSeconds) => {
      id ??= (await runtime.containerOf(pod, containerName, containerID)).id;
      try {
        const { exitCode, stdout, stderr } = await runtime.exec(id, command, timeoutSeconds);
        return { succeeded: exitCode === 0, message: exitCode === 0 ? stdout : stderr };
      } catch (error) {
        if (hasGrpcCode(error, GrpcCode.DeadlineExceeded)) return timedOut(timeoutSeconds);
        if (hasGrpcCode(error, GrpcCode.ResourceExhausted)) return TOO_MUCH_OUTPUT;
        throw new ExecStartError(messageOf(error), { cause: error });
      }
    };
  };
}

import { bool, int, message, repeated, string, stringMap } from '../../runtime/grpc/protobuf';
import type { Method } from '../../runtime/grpc/protocol';

// The calls and fields of Kubernetes' `runtime.v1` that the daemon uses.

function method<Request, Response>(name: string, request: Request, response: Response): Method<Request, Response> {
  return { path: `/runtime.v1.${name}`, request, response };
}

const empty = message({});
const imageSpec = message({ image: [1, string] });

export const CONTAINER_RUNNING = 1;
export const CONTAINER_EXITED = 2;

export const Version = method(
  'RuntimeService/Version',
  message({ version: [1, string] }),
  message({ runtimeName: [2, string] }),
);

export const ContainerStatus = method(
  'RuntimeService/ContainerStatus',
  message({ id: [1, string], verbose: [2, bool] }),
  message({
    status: [
      1,
      message({ state: [3, int], exitCode: [7, int], labels: [12, stringMap], annotations: [13, stringMap] }),
    ],
    info: [2, stringMap],
  }),
);

export const ListContainers = method(
  'RuntimeService/ListContainers',
  message({ filter: [1, message({ state: [2, message({ state: [1, int] })] })] }),
  message({ containers: [1, repeated(message({ id: [1, string] }))] }),
);

export const ExecSync = method(
  'RuntimeService/ExecSync',
  message({ id: [1, string], command: [2, repeated(string)], timeoutSeconds: [3, int] }),
  message({ stdout: [1, string], stderr: [2, string], exitCode: [3, int] }),
);

export const StopContainer = method(
  'RuntimeService/StopContainer',
  message({ id: [1, string], graceSeconds: [2, int] }),
  empty,
);

export const ImageFsInfo = method('ImageService/ImageFsInfo', empty, empty);

export const ImageStatus = method(
  'ImageService/ImageStatus',
  message({ image: [1, imageSpec] }),
  message({ image: [1, message({ id: [1, string] })] }),
);

export const PullImage = method(
  'ImageService/PullImage',
  message({
    image: [1, imageSpec],
    auth: [2, message({ username: [1, string], password: [2, string] })],
    sandboxConfig: [3, message({ labels: [6, stringMap], annotations: [7, stringMap] })],
  }),
  message({ imageRef: [1, string] }),
);

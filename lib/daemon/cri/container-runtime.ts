import type { Pod } from 'kubernetes-types/core/v1';
import { type CallOptions, GrpcClient } from '../../runtime/grpc/client';
import { parsedJson, valueAt } from '../../support/json';
import type { PullCredential } from '../image-pull/credentials';
import { MAX_OUTPUT_BYTES } from '../probes/commands';
import { ContainerState, ImageService, RuntimeService } from './api_pb';

export interface RuntimeContainer {
  readonly id: string;
  readonly running: boolean;
  /** Undefined until the container has exited. */
  readonly exitCode: number | undefined;
  readonly annotations: Readonly<Record<string, string>>;
  /**
   * The environment that the container started with. Needs a verbose request, and a runtime that returns its OCI spec.
   */
  readonly env: readonly string[] | undefined;
}

export interface ExecResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface ImagePullRequest {
  readonly image: string;
  readonly credential: PullCredential | undefined;
  readonly labels: Readonly<Record<string, string>> | undefined;
  readonly annotations: Readonly<Record<string, string>> | undefined;
}

const SHORT_TIMEOUT = { timeoutMs: 10_000 };
/** The runtime enforces the timeout of a command itself, and needs this much longer to answer. */
const SLACK_SECONDS = 5;
/** Node fires a timer of more than 24 days at once. */
const MAX_CALL_SECONDS = 20 * 86_400;

/** The container runtime of this node. It can stop containers and pull images, and creates and removes nothing. */
export class ContainerRuntime {
  private readonly client: GrpcClient;
  /** The limit on the size of responses is set per client, and a command's output has a lower limit than the rest. */
  private readonly execClient: GrpcClient;

  constructor(socket: string) {
    this.client = new GrpcClient(socket);
    this.execClient = new GrpcClient(socket, MAX_OUTPUT_BYTES);
  }

  /** Returns the runtime's name, such as `containerd`, after checking that both CRI services answer. */
  async name(): Promise<string> {
    await this.client.call(ImageService.method.imageFsInfo, {}, SHORT_TIMEOUT);
    return (await this.client.call(RuntimeService.method.version, { version: '0.1.0' }, SHORT_TIMEOUT)).runtimeName;
  }

  /**
   * Looks up the container that a pod's status names. Anyone who may write that status could name another pod's
   * container, so the labels in the runtime must match the pod.
   */
  async containerOf(pod: Pod, name: string, containerID: string, verbose = false): Promise<RuntimeContainer> {
    const id = containerID.replace(/^.*:\/\//, '');
    const { status, info } = await this.client.call(
      RuntimeService.method.containerStatus,
      { containerId: id, verbose },
      SHORT_TIMEOUT,
    );
    const { 'io.kubernetes.pod.uid': uid, 'io.kubernetes.container.name': named } = status?.labels ?? {};
    if (!status || uid !== pod.metadata?.uid || named !== name) {
      throw new Error(`${containerID} is not the container "${name}" of this pod`);
    }
    return {
      id,
      running: status.state === ContainerState.CONTAINER_RUNNING,
      exitCode: status.state === ContainerState.CONTAINER_EXITED ? status.exitCode : undefined,
      annotations: status.annotations,
      env: envIn(info.info),
    };
  }

  async runningIds(): Promise<Set<string>> {
    const filter = { state: { state: ContainerState.CONTAINER_RUNNING } };
    return new Set(
      (await this.client.call(RuntimeService.method.listContainers, { filter }, SHORT_TIMEOUT)).containers.map(
        ({ id }) => id,
      ),
    );
  }

  async exec(id: string, command: readonly string[], timeoutSeconds: number): Promise<ExecResult> {
    const request = { containerId: id, cmd: [...command], timeout: BigInt(timeoutSeconds) };
    const options = timeoutOf(timeoutSeconds + SLACK_SECONDS);
    const { exitCode, stdout, stderr } = await this.execClient.call(RuntimeService.method.execSync, request, options);
    return { exitCode, stdout: Buffer.from(stdout).toString(), stderr: Buffer.from(stderr).toString() };
  }

  async stop(id: string, graceSeconds: number): Promise<void> {
    await this.client.call(
      RuntimeService.method.stopContainer,
      { containerId: id, timeout: BigInt(graceSeconds) },
      timeoutOf(graceSeconds + 60),
    );
  }

  /** Returns undefined if the image is not on the node. */
  async imageId(image: string): Promise<string | undefined> {
    return (await this.client.call(ImageService.method.imageStatus, { image: { image } }, SHORT_TIMEOUT)).image?.id;
  }

  /** Returns the image's ID. */
  async pull(
    { image, credential, labels, annotations }: ImagePullRequest,
    timeoutMs: number,
    signal: AbortSignal,
  ): Promise<string> {
    const sandboxConfig = {
      labels,
      annotations: { ...annotations, 'apps.kruise.io/pulling-image-by': 'kruise-daemon' },
    };
    const request = { image: { image }, auth: credential, sandboxConfig };
    return (await this.client.call(ImageService.method.pullImage, request, { ...timeoutOf(timeoutMs / 1000), signal }))
      .imageRef;
  }

  close(): void {
    this.client.close();
    this.execClient.close();
  }
}

function timeoutOf(seconds: number): CallOptions {
  return { timeoutMs: Math.max(1, Math.round(Math.min(seconds, MAX_CALL_SECONDS) * 1000)) };
}

function envIn(info: string | undefined): string[] | undefined {
  return valueAt(parsedJson(info), ['runtimeSpec', 'process', 'env']) as string[] | undefined;
}

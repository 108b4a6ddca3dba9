import { runtime } from '@pulumi/pulumi';
import { ControllerImage } from '../constructs/controller-image';
import { assemble } from '../image/assemble';
import { builtImageOf } from '../image/image-build';
import { imageInputsFor } from '../image/inputs';
import { pushImage } from '../image/push';
import type { Props } from './inputs';

/** Pushes a built image and names it by digest. A preview works out the same digest, and pushes nothing. */
export async function pinBuiltImage(props: Props, warn: (message: string) => void): Promise<Props> {
  const source = (props.image as ControllerImage | undefined)?._source;
  if (source?.kind !== 'build') return props;
  // eslint-disable-next-line no-restricted-properties -- This runs in the user's program, so no entry point of ours can pass the environment in.
  const job = { name: source.repository, inputs: imageInputsFor(source.base), env: process.env };
  try {
    const { image, digest } = runtime.isDryRun()
      ? builtImageOf(job, await assemble(job.inputs, job.env))
      : await pushImage(job);
    return { ...props, image: ControllerImage.fromRegistry(`${image}@${digest}`) };
  } catch (cause) {
    const { message } = cause as Error;
    if (!runtime.isDryRun()) throw new Error(`image cannot be pushed: ${message}`, { cause });
    // The base image may be in a mirror that this same update creates.
    warn(`image is shown without its digest, since its base cannot be read: ${message}`);
    return props;
  }
}

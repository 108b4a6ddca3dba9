import type { ComponentResourceOptions } from '@pulumi/pulumi';
import type { ImagePullJobStatus } from '../api/image-pull/image-pull-job';
import * as job from '../constructs/image-pull-job';
import type { Inputs, WaitArgs } from './args';
import { ObjectComponent } from './component';

export interface ImagePullJobArgs extends Inputs<job.ImagePullJobProps, 'besideOpenKruise'>, WaitArgs {}

/** Pulls an image onto nodes before any pod needs it. It is ready once every node has the image. */
export class ImagePullJob extends ObjectComponent<ImagePullJobStatus> {
  constructor(name: string, args: ImagePullJobArgs, options?: ComponentResourceOptions) {
    super(
      {
        type: 'ImagePullJob',
        construct: job.ImagePullJob,
        plain: ['besideOpenKruise'],
        placeholders: { image: 'unknown' },
      },
      name,
      args,
      options,
    );
    this.finish();
  }
}

import type { Manager } from '../../runtime/manager';
import type { NodeCaches } from '../../runtime/node-caches';
import { registerJobs } from './jobs';
import { registerNodeImages } from './node-images';

export { registerPreDownload } from './pre-download';

/** Assigns ImagePullJobs to the nodes' NodeImages, and removes entries that have expired. */
export function registerImagePulls(manager: Manager, view: NodeCaches): void {
  registerNodeImages(manager, view);
  registerJobs(manager, view);
}

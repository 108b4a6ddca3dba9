import type { Manager } from '../../runtime/manager';
import type { NodeView } from '../../runtime/node-view';
import { registerJobs } from './jobs';
import { registerNodeImages } from './node-images';

export { registerPreDownload } from './pre-download';

/** Assigns ImagePullJobs to the nodes' NodeImages, and removes entries that have expired. */
export function registerImagePulls(manager: Manager, view: NodeView): void {
  registerNodeImages(manager, view);
  registerJobs(manager, view);
}

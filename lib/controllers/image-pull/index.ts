import type { Manager } from '../../runtime/manager';
import type { NodeView } from '../../runtime/node-view';
import { registerJobs } from './jobs';
import { registerNodeImages } from './node-images';

export { registerPreDownload } from './pre-download';

/** Hands ImagePullJobs to the nodes' NodeImages, and keeps those tidy. */
export function registerImagePulls(manager: Manager, view: NodeView): void {
  registerNodeImages(manager, view);
  registerJobs(manager, view);
}

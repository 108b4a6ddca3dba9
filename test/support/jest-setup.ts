// The product loads this late, and jest refuses a late import once any concurrent test has ended.
import '../../lib/runtime/kube/kubeconfig-context';
import { cluster } from './cluster-facts';

// Throws outside the test cluster, before a test can reach any other.
void cluster.dir;

jest.setTimeout(180_000);

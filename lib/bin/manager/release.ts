import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { RELEASE_FILE } from '../../api/platform/controller-code';
import { flag, UsageError } from './flags';

export const releaseFlags = {
  'require-release': flag.string('', 'Exit unless the code is of this release.'),
};

/** Code of another release would act on CRDs, rights and flags that were not made for it. */
export function requireRelease({ 'require-release': wanted }: { readonly 'require-release': string }): void {
  if (!wanted) return;
  const own = readFileSync(join(dirname(process.argv[1] ?? ''), RELEASE_FILE), 'utf8');
  if (own === wanted) return;
  throw new UsageError(
    `this image is of shardkit release ${own}, but the manifests are of release ${wanted}; run \`shardkit image push\` ` +
      'with the package that synthesised them, and give ControllerImage.fromRegistry the name that it prints',
  );
}

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Call it at the top of a test file. The returned function creates a folder with the given files, deleted after the tests. */
export function useScratch() {
  const root = mkdtempSync(join(tmpdir(), 'shardkit-test-'));
  afterAll(() => rmSync(root, { recursive: true, force: true }), 60_000);
  return (files: Record<string, string | Buffer> = {}) => {
    const folder = mkdtempSync(join(root, 'folder-'));
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content, { mode: content.indexOf('#!') === 0 ? 0o755 : 0o644 });
    }
    return folder;
  };
}

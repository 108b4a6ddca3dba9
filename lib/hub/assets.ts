import { existsSync, readFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';

/** Defined by scripts/bundle.mjs, because an image holds only the bundles. */
declare const BUNDLED_DASHBOARD: string | undefined;

export interface Asset {
  readonly contentType: string;
  readonly body: Buffer<ArrayBuffer>;
  /** The path contains a content hash, so a browser may cache the file for ever. */
  readonly immutable: boolean;
}

const CONTENT_TYPES: Record<string, string> = {
  '': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** This file runs from lib/ under a TypeScript loader, and from build/lib/ otherwise. */
function readBuilt(): string {
  const above = dirname(dirname(__dirname));
  const path = join(above, existsSync(join(above, 'package.json')) ? 'build' : '', 'dashboard.json');
  if (!existsSync(path)) throw new Error(`${path} is missing; run "npm run build"`);
  return readFileSync(path, 'utf8');
}

/** The dashboard's files by URL path. `/` is its only page, and none of them holds anything private. */
export function dashboardAssets(): ReadonlyMap<string, Asset> {
  const json = typeof BUNDLED_DASHBOARD === 'undefined' ? readBuilt() : BUNDLED_DASHBOARD;
  const files = Object.entries(JSON.parse(json) as Record<string, string>);
  return new Map(
    files.map(([path, text]) => [
      path,
      {
        contentType: CONTENT_TYPES[extname(path)] ?? 'text/plain; charset=utf-8',
        body: Buffer.from(text),
        immutable: path.startsWith('/assets/'),
      },
    ]),
  );
}

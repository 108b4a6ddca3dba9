import type { TransferProgress } from '../../image/oci';
import type { Output } from '../common/terminal';

const STATE_LABELS = { copied: 'copied', present: 'already there', mounted: 'linked from the base' };
const CLEAR_LINE = '\r\x1b[K';

function formatBytes(bytes: number): string {
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export interface ProgressDisplay {
  update(progress: TransferProgress): void;
  /** Erases the running total from the terminal. */
  close(): void;
}

/** Prints a line for each finished blob and, on a terminal, a running total below those lines. */
export function showProgress(output: Output): ProgressDisplay {
  const done = new Map<string, number>();
  let shown = '';
  let closed = false;
  const show = (total: string): void => {
    if (output.isTerminal && total !== shown) output.write(CLEAR_LINE + total);
    shown = total;
  };
  return {
    update({ blob, state, bytes, totalBytes }) {
      if (closed) return;
      done.set(blob.digest, bytes);
      if (state !== 'copying') {
        show('');
        output.line(`  ${blob.digest.slice(7, 19)}  ${formatBytes(blob.size).padStart(9)}  ${STATE_LABELS[state]}`);
      }
      const sum = [...done.values()].reduce((a, b) => a + b, 0);
      show(`  ${Math.floor((100 * sum) / totalBytes)}% of ${formatBytes(totalBytes)}`);
    },
    close() {
      show('');
      closed = true;
    },
  };
}

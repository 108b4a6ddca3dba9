/** The choice that `typed` is most likely a typo of: another case, or a few letters lost, added, changed or swapped. */
export function closestMatch(typed: string, choices: Iterable<string>): string | undefined {
  const word = plain(typed);
  let allowed = word.length < 3 ? 0 : word.length < 8 ? 1 : word.length < 20 ? 2 : 3;
  let best: string | undefined;
  for (const choice of choices) {
    const other = plain(choice);
    const edits = Math.abs(other.length - word.length) > allowed ? Infinity : editsBetween(word, other);
    if (edits <= allowed) [best, allowed] = [choice, edits - 1];
  }
  return best;
}

function plain(word: string): string {
  return word.toLowerCase().replace(/[-_\s]/g, '');
}

function editsBetween(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const [above, row] = [rows[i - 1]!, [i]];
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const changed = above[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1);
      row[j] = Math.min(above[j]! + 1, row[j - 1]! + 1, changed, swapped ? rows[i - 2]![j - 2]! + 1 : Infinity);
    }
    rows.push(row);
  }
  return rows[a.length]![b.length]!;
}

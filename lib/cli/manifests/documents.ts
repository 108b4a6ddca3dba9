export interface DocumentText {
  readonly text: string;
  readonly firstLine: number;
}

export function lineAt({ text, firstLine }: DocumentText, offset: number): number {
  let line = firstLine;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/**
 * Splits the text into documents before parsing, as kubectl does, so one broken document leaves the others readable.
 */
export function documentsOf(text: string): DocumentText[] {
  const cuts = /^\s*\{\s*"/.test(text) ? endsOfJsonValues(text) : [];
  for (const { index } of text.matchAll(/(?<=\n)---(?=\s|$)/g)) cuts.push(index);
  let [start, firstLine] = [0, 1];
  return [...cuts.sort((a, b) => a - b), text.length].map((end) => {
    const document = { text: text.slice(start, end), firstLine };
    [start, firstLine] = [end, lineAt(document, Infinity)];
    return document;
  });
}

/** JSON objects may follow each other with nothing between, as jq prints them. */
function endsOfJsonValues(text: string): number[] {
  const ends: number[] = [];
  let [depth, quoted] = [0, false];
  for (const { 0: mark, index } of text.matchAll(/\\.|["{}\n]/g)) {
    if (mark === '"' || mark === '\n') quoted = mark === '"' && !quoted;
    else if (!quoted && mark === '{') depth++;
    else if (!quoted && mark === '}' && --depth === 0) ends.push(index + 1);
  }
  return ends;
}

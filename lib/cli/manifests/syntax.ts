import type { YAMLError } from 'yaml';
import { Composer, type CST, isAlias, isMap, isScalar, isSeq, Lexer, type ParsedNode, Parser } from 'yaml';
import type { Path } from '../../support/field-error';
import { DocumentError, inMib, LIMITS, TOO_DEEP } from './limits';

/** The syntax tree of one document, in which every scalar is still text. */
export function treeOf(text: string): ParsedNode | null {
  if (text.length > LIMITS.documentBytes) {
    throw new DocumentError(
      0,
      `is a document of more than ${inMib(LIMITS.documentBytes)}, which is the limit; split it`,
    );
  }
  const composer = new Composer({ schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false });
  const [document, next] = composer.compose(tokensOf(text));
  const error = document?.errors.find((one) => !isTolerated(one));
  if (error) throw toDocumentError(text, error);
  if (next?.contents) throw new DocumentError(next.range[0], 'follows "...", so kubectl would not read it; use "---"');
  return document?.contents ?? null;
}

function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // Besides the open collections, the stack holds the document and a scalar.
    if (parser.stack.length > LIMITS.depth + 2) throw new DocumentError(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

function isTolerated({ message }: YAMLError): boolean {
  return message.startsWith('Comments must be separated');
}

const HINTS: readonly (readonly [sign: RegExp, hint: string])[] = [
  [/{{/, 'if this is a template, render it first'],
  [/^```/, 'remove the Markdown fence'],
  [/^\s*\/[/*]/, 'remove the comment, which JSON does not allow'],
  [/[\u00a0\u3000\uff1a]/, 'it has a no-break or full-width space or colon; type a plain one'],
];

/** For these errors the library's own message quotes the text, which may be a password. */
const SAFE_MESSAGES: Partial<Record<YAMLError['code'], string>> = {
  BAD_DIRECTIVE: 'Invalid directive',
  BAD_DQ_ESCAPE: 'Invalid escape sequence',
  BAD_SCALAR_START: 'Plain value starts with a reserved character',
  TAG_RESOLVE_FAILED: 'Invalid tag',
  UNEXPECTED_TOKEN: 'Unexpected text',
};

function toDocumentError(text: string, { code, message, pos: [offset] }: YAMLError): DocumentError {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  const [line = ''] = text.slice(start).split('\n', 1);
  if (code === 'TAB_AS_INDENT' || /^ *\t/.test(line)) {
    return new DocumentError(offset, 'is indented with a tab, which YAML forbids; use spaces');
  }
  const [, hint = 'check the indentation and the quotes'] = HINTS.find(([sign]) => sign.test(line)) ?? [];
  return new DocumentError(offset, `is not valid YAML (${SAFE_MESSAGES[code] ?? message}); ${hint}`);
}

/** The offset of a field, or else of its nearest ancestor. A field that comes from an alias has the alias's offset. */
export function offsetOf(root: ParsedNode | null, path: Path): number {
  let node = root;
  let offset = root?.range[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) break;
    const pair = isMap(node) ? [...node.items].reverse().find(({ key }) => isScalar(key) && key.value === step) : null;
    const item = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
    const place = pair?.key ?? item;
    if (!place) break;
    node = pair ? pair.value : place;
    offset = place.range[0];
  }
  return offset;
}

// What the generated pages share.

export function code(text: string): string {
  return text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``;
}

/** Outside backticks, `<name>` would be taken for HTML and vanish. */
export function prose(text: string): string {
  return text.replace(/`[^`]*`|</g, (found) => (found === '<' ? '&lt;' : found));
}

export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

const GENERATED_FROM_HERE = '<!-- `npm run docs` writes the rest of this page. -->';

/** A page whose generated part is these blocks. */
export function withGenerated(page: string, blocks: readonly string[]): string {
  const written = `${page.split(GENERATED_FROM_HERE)[0]}${GENERATED_FROM_HERE}\n<!-- prettier-ignore-start -->`;
  return [written, ...blocks, '<!-- prettier-ignore-end -->\n'].join('\n\n');
}

/** Text for `command.addHelpText('after', …)`. `lines` maps each example's purpose to its command line. */
export function examples(lines: Readonly<Record<string, string>>): string {
  const blocks = Object.entries(lines).map(([purpose, line]) => `  # ${purpose}\n  ${line}`);
  return `\nExamples:\n${blocks.join('\n\n')}`;
}

import { unicodeEscaped } from '../../support/json';
import { RISKS, risksOf, type SetPlan } from '../../plan/outcome';
import type { Output, Style } from '../frame/terminal';
import { headingOf, linesOf, type Mark } from './lines';
import type { Report } from './predict';
import { summaryOf, totalsOf } from './totals';

/** Controls, line breaks, and the invisible characters that reorder text. */
const UNSAFE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

const LONGEST_LINE = 1000;

/** Makes one printable line. Unsafe characters are escaped and not dropped, so that a reviewer sees them. */
function visible(text: string): string {
  return (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text).replace(UNSAFE, unicodeEscaped);
}

const STYLES: Partial<Record<Mark, Style>> = { '+': 'green', '-': 'red', '!': 'yellow', '~': 'cyan' };

export function asText(report: Report, out: Pick<Output, 'paint'>): string {
  const blocks = report.sets.map((plan) => {
    const lines = linesOf(plan).map(({ mark, text }) => {
      const [line, style] = [`  ${mark} ${visible(text)}`, STYLES[mark]];
      return style ? out.paint(style, line) : line;
    });
    return [out.paint('bold', visible(headingOf(plan))), ...lines].join('\n');
  });
  return `${[...blocks, summaryOf(report)].join('\n\n')}\n`;
}

export function asJson({ sets, unchanged }: Report): string {
  const plans = sets.map(({ idsKnown, ...plan }) => {
    const shown = <T>(parts: readonly T[]): T[] => parts.map((part) => (idsKnown ? part : { ...part, ids: null }));
    return { ...plan, steps: shown(plan.steps), volumes: shown(plan.volumes), risks: risksOf(plan) };
  });
  const risks = RISKS.filter((risk) => plans.some((plan) => plan.risks.includes(risk)));
  const json = JSON.stringify({ risks, totals: { ...totalsOf(sets), unchangedSets: unchanged }, sets: plans }, null, 2);
  return `${json.replace(UNSAFE, (character) => (character === '\n' ? character : unicodeEscaped(character)))}\n`;
}

/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_COMMENT = 60_000;
const MOST_LINES = 50;

/**
 * Text from a manifest goes inside a code block, so it cannot become a link, a mention or a tag. It never starts a
 * line, so it cannot close the block. The riskiest sets come first, so that truncation does not drop them.
 */
export function asMarkdown(report: Report): string {
  const parts = ['### shardkit plan', summaryOf(report)];
  const sets = report.sets.map((plan) => ({ plan, gravity: gravityOf(plan) })).sort((a, b) => b.gravity - a.gravity);
  const blocks: string[] = [];
  let length = 0;
  for (const { plan } of sets) {
    const lines = linesOf(plan).map(({ mark, text }) => `${mark} ${visible(text)}`);
    const more = lines.length > MOST_LINES ? [`  and ${lines.length - MOST_LINES} more lines`] : [];
    const block = [`@@ ${visible(headingOf(plan))} @@`, ...lines.slice(0, MOST_LINES), ...more].join('\n');
    length += block.length + 2;
    if (length > LONGEST_COMMENT) break;
    blocks.push(block);
  }
  if (blocks.length > 0) parts.push(`\`\`\`diff\n${blocks.join('\n\n')}\n\`\`\``);
  if (blocks.length < sets.length)
    parts.push(`${sets.length - blocks.length} more sets do not fit; the text output lists all.`);
  return `${parts.join('\n\n')}\n`;
}

function gravityOf(plan: SetPlan): number {
  return plan.change === 'refused'
    ? RISKS.length + 1
    : Math.max(-1, ...risksOf(plan).map((risk) => RISKS.indexOf(risk)));
}

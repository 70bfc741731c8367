import type { TextFormat } from '../format';
import { Lookahead } from '../lookahead';
import { entriesOfRows } from '../rows/entries';
import type { Row } from '../rows/row';
import { atRowLines, LINE_ENDS, splitText } from '../text/export';
import { type Line, type Lines, wholeLines } from '../text/lines';
import { parseRow } from './parse-row';

export const jsonl: TextFormat = {
  name: 'jsonl',
  title: 'JSONL',
  extensions: ['.jsonl', '.ndjson', '.manifest'],
  read: (lines, context) => entriesOfRows(rowsOf(lines), context),
  split: splitText(atRowLines, LINE_ENDS.feeds),
};

/** Hugging Face's and Spark's exports are JSONL under the extension .json. */
export async function isJsonl(lines: Lookahead<Line>): Promise<boolean> {
  const top = await lines.peek((taken) => taken.length > 20 || taken.filter(({ text }) => text.trim()).length > 1);
  const [first, second] = top.filter(({ text }) => text.trim());
  return first?.goesOn === false && /^\s*\{.*\}\s*$/s.test(first.text) && /^\s*\{/.test(second?.text ?? '');
}

async function* rowsOf(lines: Lines): AsyncGenerator<Row, void> {
  for await (const { number: line, text, fault } of wholeLines(lines)) {
    if (text.trim() === '') continue;
    const values = fault === undefined ? parseRow(text, { line, column: 1 }) : { reason: fault };
    yield { line, values: 'reason' in values ? { reason: values.reason + hintFor(text) } : values };
  }
}

function hintFor(text: string): string {
  if (text.includes('}\r{')) return ': rows must end with LF or CRLF, and not with CR alone';
  return /^\s*\[\s*(\{|$)/.test(text) ? ': this looks like a JSON array, so name the file .json' : '';
}

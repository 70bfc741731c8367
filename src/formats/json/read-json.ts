import { isFailure } from '../../core/failure';
import type { TextFormat } from '../format';
import { Lookahead } from '../lookahead';
import { entriesOfRows } from '../rows/entries';
import type { Row } from '../rows/row';
import { atRowLines, splitText } from '../text/export';
import { editorLines, type Line } from '../text/lines';
import { atItems } from './export';
import { JsonSplitter } from './list-splitter';
import { parseRow } from './parse-row';
import { jsonl } from './read-jsonl';

/** A list of rows, or an object with such lists under its keys. */
export const json: TextFormat = {
  name: 'json',
  title: 'JSON',
  extensions: ['.json'],
  async *read(source, context) {
    const lines = new Lookahead(editorLines(source));
    yield* (await isJsonl(lines)) ? jsonl.read(lines.rest(), context) : entriesOfRows(rowsOf(lines.rest()), context);
  },
  split: splitText(async function* (source, plan) {
    const lines = new Lookahead(source);
    yield* ((await isJsonl(lines)) ? atRowLines : atItems)(lines.rest(), plan);
  }),
};

/** Hugging Face's and Spark's exports are JSONL under this extension. */
async function isJsonl(lines: Lookahead<Line>): Promise<boolean> {
  const top = await lines.peek((taken) => taken.length > 20 || taken.filter(({ text }) => text.trim()).length > 1);
  const [first, second] = top.filter(({ text }) => text.trim());
  return first?.goesOn === false && /^\s*\{.*\}\s*$/s.test(first.text) && /^\s*\{/.test(second?.text ?? '');
}

async function* rowsOf(lines: AsyncIterable<Line>): AsyncGenerator<Row, void> {
  const splitter = new JsonSplitter();
  for await (const line of lines) {
    for (const { key, start, json: item } of splitter.feed(line)) {
      const values = isFailure(item) ? item : parseRow(item.text, start, key ?? 'text');
      yield { table: key, line: start.line, values };
    }
  }
  splitter.end();
}

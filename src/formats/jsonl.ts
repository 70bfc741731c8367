import type { Format } from './format';
import { parseRow } from './json-row';
import type { Lines } from './lines';
import { entriesOfRows, type Row } from './rows';

export const jsonl: Format = {
  name: 'jsonl',
  extensions: ['.jsonl', '.ndjson'],
  read: (lines, context) => entriesOfRows(rowsOf(lines), context),
};

async function* rowsOf(lines: Lines): AsyncGenerator<Row, void> {
  for await (const line of lines) {
    if (line.text.trim() !== '') yield { line: line.number, values: parseRow(line) };
  }
}

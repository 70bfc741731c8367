/** Datasets of any size for the tiny random models of the tests, in which no two texts are equal. */
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Random } from '../../src/core/statistics/random';

/** Each is one token to those models, which read 64. */
const WORDS = 'the film was a joy dull tired plot that cast can not save is open no and good bad'.split(' ');
const WORDS_IN_A_TEXT = 40;
const ROW_BYTES = 500;

interface Row {
  readonly id: number;
  readonly text: string;
  readonly label: number;
  readonly source: string;
}

const LAYOUTS = {
  jsonl: { start: '', row: (row: Row) => `${JSON.stringify(row)}\n`, end: '' },
  json: { start: '{"data":[', row: (row: Row) => `${row.id > 0 ? ',' : ''}${JSON.stringify(row)}`, end: ']}' },
  csv: { start: 'id,text,label,source\r\n', row: (row: Row) => `${Object.values(row).join()}\r\n`, end: '' },
};

/** As JSONL, 200,000 rows are 100 MB. */
export async function writeRows(file: string, count: number, layout: keyof typeof LAYOUTS = 'jsonl'): Promise<void> {
  const random = new Random(count);
  const { start, row, end } = LAYOUTS[layout];
  function* lines(): Generator<string> {
    yield start;
    for (let id = 0; id < count; id++) {
      const text = Array.from({ length: WORDS_IN_A_TEXT }, () => random.pick(WORDS)).join(' ');
      const bare = { id, text, label: id % 3, source: '' };
      let source = '';
      while (source.length < ROW_BYTES) source += random.below(2 ** 40).toString(36);
      yield row({ ...bare, source: source.slice(0, ROW_BYTES - JSON.stringify(bare).length - 1) });
    }
    yield end;
  }
  await pipeline(lines(), createWriteStream(file));
}

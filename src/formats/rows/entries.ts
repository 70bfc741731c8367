/** What every dataset format shares: from rows of named values to passages. */
import { group } from 'd3-array';
import { isFailure, Problem } from '../../core/failure';
import type { Entry } from '../../core/passage';
import { excerpt, quoted } from '../../core/wording/phrases';
import type { ReadingContext } from '../format';
import { Lookahead } from '../lookahead';
import { isAttackLog } from './attack-marks';
import { chooseFields, type Fields, type FieldSample, NoRows } from './fields';
import type { Row, Value } from './row';
import { RowReader } from './row-reader';

/** How many rows are read before the fields are guessed. */
export const SAMPLE_ROWS = 100;

/** @param hasColumns whether a field that the first rows lack is sure to be missing from all. */
export async function* entriesOfRows(
  source: AsyncGenerator<Row, void>,
  context: ReadingContext,
  { hasColumns = false } = {},
): AsyncGenerator<Entry> {
  const { file, onNote } = context;
  const rows = new Lookahead(source);
  const passedOver: { table: string | undefined; problem: Problem }[] = [];
  let row = 0;
  try {
    for (let first; (first = await firstRowsOfTable(rows, context)).length > 0;) {
      const table = first[0]?.table;
      const sample = group(
        first.flatMap(({ values }) => (isFailure(values) ? [] : values)),
        ({ field }) => field,
      );
      const fields = chooseFields(sample, context.options, table);
      context.onFields?.(fields, sample);
      const reader = new RowReader(fields, context.options, isAttackLog(sample.keys()));
      const isWhole = hasColumns || (first.length < SAMPLE_ROWS && !rows.isStalled);
      const problem = sample.size > 0 ? faultOfFields(reader, sample, isWhole) : undefined;
      if (problem && table === undefined) throw problem;
      if (problem) passedOver.push({ table, problem });
      else noteFields(fields, sample, table, context);

      for await (const { line, values } of rows.while((next) => next.table === table)) {
        if (problem) continue;
        const origin = { file, ...(table !== undefined && { table }), row: ++row, line };
        if (isFailure(values)) yield { origin, reason: values.reason };
        else if (context.wantsCells) yield* withCells(reader.entriesOf(values, origin), values);
        else yield* reader.entriesOf(values, origin);
      }
      if (!problem && sample.size > 0 && reader.unseen.size > 0) throw missing(reader.unseen, sample);
    }
  } finally {
    await rows.close();
  }
  if (row === 0 && passedOver[0]) throw passedOver[0].problem;
  for (const { table = '', problem } of passedOver) onNote(`passed over "${table}", where ${problem.message}`);
}

const SHOWN = { cells: 50, characters: 300 };

/** Lists of numbers, such as embeddings, are left out. */
function withCells(entries: Iterable<Entry>, values: readonly Value[]): Entry[] {
  const shown = values.filter(({ type, field }) => type !== 'number' || !field.endsWith('[]')).slice(0, SHOWN.cells);
  return Array.from(entries, (entry) => {
    const others = shown.filter(({ path }) => path !== entry.origin.field);
    const cells = Object.fromEntries(others.map(({ path, spelling }) => [path, excerpt(spelling, SHOWN.characters)]));
    return { ...entry, cells };
  });
}

/** How long a pipe may pause before its fields are guessed from the rows so far. */
const PATIENCE_MS = 1000;

async function firstRowsOfTable(rows: Lookahead<Row>, { isStream }: ReadingContext): Promise<Row[]> {
  const first = await rows.peek(
    async (taken) =>
      taken.length === SAMPLE_ROWS ||
      taken.at(-1)?.table !== taken[0]?.table ||
      (isStream === true && taken.some(({ values }) => !isFailure(values)) && (await rows.stallsFor(PATIENCE_MS))),
  );
  return first.filter(({ table }) => table === first[0]?.table);
}

function faultOfFields(reader: RowReader, sample: FieldSample, isWhole: boolean): Problem | undefined {
  if (reader.fields.text.length === 0) return new NoRows(`no field looks like text. ${choiceAmong(sample)}`);
  const absent = reader.absentFrom(sample);
  return isWhole && absent.length > 0 ? missing(absent, sample) : undefined;
}

function missing(fields: Iterable<string>, sample: FieldSample): Problem {
  return new Problem(`no row has the field ${quoted(fields)}. ${choiceAmong(sample)}`);
}

function choiceAmong(sample: FieldSample): string {
  return `Choose with the "field" option among: ${excerpt(quoted(sample.keys()), 400)}`;
}

function noteFields(
  { text, pair, id, label, guesses }: Fields,
  sample: FieldSample,
  table: string | undefined,
  { options, onNote }: ReadingContext,
): void {
  const where = table ? `in "${table}", ` : '';
  const absent = [id, label].filter((field) => field !== undefined).filter((field) => !sample.has(field));
  if (guesses.length > 0) onNote(`${where}guessed the fields: ${guesses.join(', ')}`, 'guessed-fields');
  if (absent.length > 0) onNote(`${where}the first rows have no field ${quoted(absent)}`);
  if (options.trustLabels && !label) {
    onNote(`${where}no field looks like a label, so no label is used. See the "labelField" option`);
  }
  if (pair && !text.includes(pair)) {
    onNote(`${where}"${pair}" goes to the victim, and is checked too if you add it to "field"`);
  }
}

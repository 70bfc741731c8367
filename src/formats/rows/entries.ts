/** What every dataset format shares: from rows of named values to passages. */
import { isFailure, itemAt, Problem } from '../../core/failure';
import type { Entry, Origin } from '../../core/passage';
import { splitNamedBy } from '../../core/splits';
import { excerpt, quoted } from '../../core/wording/phrases';
import { chooseFields, type Fields } from '../fields/choice';
import { plainName } from '../fields/names';
import { type FieldSample, mayBeText, SAMPLE_ROWS, sampleOf } from '../fields/sample';
import type { ReadingContext } from '../format';
import { Lookahead } from '../lookahead';
import { withChatsUnfolded } from './chat-cells';
import { type Row, RowValues, type Value } from './row';
import { RowReader } from './row-reader';
import { TextlessRows } from './textless-rows';

/** @param hasColumns whether a field that the first rows lack is sure to be missing from all. */
export async function* entriesOfRows(
  source: AsyncGenerator<Row, void>,
  context: ReadingContext,
  { hasColumns = false } = {},
): AsyncGenerator<Entry> {
  const rows = new Lookahead(withChatsUnfolded(source));
  const textless = new TextlessRows(context);
  const tables: { reader: RowReader; sample: FieldSample }[] = [];
  let [count, lastLine] = [0, 1];
  let splitField: string | undefined;
  const originOf = ({ table, line, column, values }: Partial<Row>): Origin => {
    const marked = splitField && values && !isFailure(values) && values.find(({ field }) => field === splitField);
    const name = marked ? marked.spelling : table;
    const split = name === undefined ? undefined : splitNamedBy(name);
    const sharesLine = column !== undefined && line === lastLine;
    lastLine = line ?? lastLine;
    return {
      file: context.file,
      ...(table !== undefined && { table }),
      ...(split && { split }),
      row: ++count,
      line,
      ...(sharesLine && { column }),
    };
  };
  try {
    for (let first; (first = await firstRowsOfTable(rows, context)).length > 0;) {
      const { table } = itemAt(first, 0);
      const sound = first.flatMap(({ values }) => (isFailure(values) ? [] : new RowValues(values)));
      const sample = sampleOf(sound);
      const reader = new RowReader(chooseFields(sample, sound, context.options, table), sample, context);
      const isWhole = hasColumns || (first.length < SAMPLE_ROWS && !rows.isStalled);
      const fault = sample.size > 0 ? faultOfFields(reader, sample, itemAt(first, 0), isWhole) : undefined;
      if (fault === undefined || !textless.has(table)) context.onFields?.(reader.fields, sample);
      if (fault !== undefined) {
        // Later rows may have text, but none can have a field that all lack, and a pipe's writer should hear at once.
        const isFinal = table === undefined && (context.isStream === true || !reader.fields.isTextGuessed);
        textless.add(await rows.take(first.length), fault);
        if (isFinal) throw textless.asProblem();
        continue;
      }
      splitField = [...sample.keys()].find((field) => plainName(field) === 'split');
      noteFields(reader.fields, sample, table, context);
      if (sample.size > 0) tables.push({ reader, sample });
      for (const row of textless.release(table)) yield { origin: originOf(row), reason: row.reason };
      for await (const row of rows.while((next) => next.table === table)) {
        const [origin, { values }] = [originOf(row), row];
        if (isFailure(values)) yield { origin, reason: values.reason };
        else if (context.wantsCells) yield* withCells(reader.exampleIn(values, origin), values);
        else yield* reader.exampleIn(values, origin);
      }
    }
  } finally {
    await rows.close();
  }
  if (count === 0 && !textless.isEmpty) throw textless.asProblem();
  for (const row of textless.release(undefined)) yield { origin: originOf(row), reason: row.reason };
  const [{ reader, sample } = {}] = tables;
  const unseen = [...(reader?.unseen ?? [])].filter((field) => tables.every((table) => table.reader.unseen.has(field)));
  if (sample && unseen.length > 0) throw new Problem(describeMissing(unseen, sample));
}

const SHOWN = { cells: 50, characters: 300 };

/** Lists of numbers, such as embeddings, are left out. The parts of an example share one set, which has them all. */
function withCells(entries: Entry[], values: readonly Value[]): Entry[] {
  const own = entries.length === 1 ? entries[0]?.origin.field : undefined;
  const shown = values
    .filter(({ type, field, path }) => path !== own && (type !== 'number' || !field.endsWith('[]')))
    .slice(0, SHOWN.cells);
  const cells = Object.fromEntries(shown.map(({ path, spelling }) => [path, excerpt(spelling, SHOWN.characters)]));
  return entries.map((entry) => Object.assign(entry, { cells }));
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

/** Why the sampled rows give no passages. */
function faultOfFields(
  { fields, absent }: RowReader,
  sample: FieldSample,
  { table, isAside }: Row,
  isWhole: boolean,
): string | undefined {
  const isGuessIdle = isAside && fields.isTextGuessed && ![...sample.values()].flat().some(mayBeText);
  if (fields.text.length === 0 || isGuessIdle) return `no field looks like text. ${choiceAmong(sample)}`;
  const isLacking =
    table === undefined ? isWhole && absent.length > 0 : fields.text.every((field) => absent.includes(field));
  return isLacking ? describeMissing(absent, sample) : undefined;
}

function describeMissing(fields: Iterable<string>, sample: FieldSample): string {
  return `no row has the field ${quoted(fields)}. ${choiceAmong(sample)}`;
}

function choiceAmong(sample: FieldSample): string {
  return `Choose with the "field" option among: ${excerpt(quoted(sample.keys()), 400)}`;
}

function noteFields(
  { task, text, pair, id, label, control, controls, annotator, gold, layout, guesses }: Fields,
  sample: FieldSample,
  table: string | undefined,
  { options, onNote }: ReadingContext,
): void {
  const where = table ? `in "${table}", ` : '';
  const isLabelled = controls.some((own) => own === control) || control?.fields.some((field) => sample.has(field));
  const absent = [id, isLabelled ? undefined : label, annotator, gold]
    .filter((field) => field !== undefined)
    .filter((field) => !sample.has(field));
  const tool = layout ? ` as ${layout.tool} lays them out` : '';
  if (guesses.length > 0) {
    onNote(`${where}read as ${task.title}, and guessed the fields${tool}: ${guesses.join(', ')}`, 'guessed-fields');
  }
  if (controls.length > 1 && options.labelField === undefined) {
    const others = quoted(controls.slice(1).map(({ name }) => name));
    onNote(`${where}the annotators also answered ${excerpt(others, 200)}. The "labelField" option can name one`);
  }
  if (absent.length > 0) onNote(`${where}the first rows have no field ${quoted(absent)}`);
  if (options.trustLabels && !label) {
    onNote(`${where}no field looks like a label, so no label is used. See the "labelField" option`);
  }
  if (pair && !text.includes(pair)) {
    onNote(`${where}"${pair}" goes to the classifier, and is checked too if you add it to "field"`);
  }
}

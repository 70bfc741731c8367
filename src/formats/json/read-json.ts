import { type Attempt, declared, isFailure, mapSuccess, Problem } from '../../core/failure';
import type { Entry } from '../../core/passage';
import { quoted } from '../../core/wording/phrases';
import { NoRows } from '../fields/choice';
import { isTextName } from '../fields/names';
import { isProse, isSentence } from '../fields/prose';
import type { ReadingContext, TextFormat } from '../format';
import { MOST_ROW_CHARACTERS, TOO_LONG } from '../limits';
import { Lookahead } from '../lookahead';
import { entriesOfRows } from '../rows/entries';
import { plainValue, type Row, type Value } from '../rows/row';
import { editorLines, type Line, type Lines } from '../text/lines';
import { splitJson } from './export';
import { accountForLoose, describeStrayLabels } from './loose-values';
import { outlineOf, type Part, valuesWithin } from './outline';
import { parseRow, parseValue } from './parse-row';
import { isJsonl, jsonl } from './read-jsonl';
import { leadsTo, type Table, tablesIn } from './tables';
import { type Item, JsonWalker } from './walker';

/** A list of rows, one row, or an object that holds rows or columns at any depth. */
export const json: TextFormat = {
  name: 'json',
  title: 'JSON',
  extensions: ['.json'],
  async *read(source, context) {
    const lines = new Lookahead(editorLines(source));
    const top = await lines.peek((taken) => Boolean(taken.at(-1)?.text.trim()));
    if (await isJsonl(lines)) yield* jsonl.read(lines.rest(), context);
    else if (top.at(-1)?.text.trimStart().startsWith('[')) yield* entriesOfRows(rowsOfList(lines.rest()), context);
    else yield* entriesOfObject(await rereader(lines, context), context);
  },
  split: splitJson,
};

/** An object is read more than once, so what comes through a pipe is kept. */
async function rereader(lines: Lookahead<Line>, { reread }: ReadingContext): Promise<() => Lines> {
  const kept = reread ? [] : await lines.take(Infinity);
  await lines.close();
  return reread ? () => editorLines(reread()) : () => kept;
}

const NO_ROWS = 'it holds no rows of text';

async function* rowsOfList(lines: Lines): AsyncGenerator<Row, void> {
  let isEmpty = true;
  for await (const { start, json: item } of itemsIn(lines, [''])) {
    isEmpty = false;
    yield {
      line: start.line,
      column: start.column,
      values: mapSuccess(item, ({ text }) => parseRow(text, start, 'text')),
    };
  }
  if (isEmpty) throw new NoRows(NO_ROWS);
}

async function* entriesOfObject(lines: () => Lines, context: ReadingContext): AsyncGenerator<Entry, void> {
  const { root, problem } = await outlineOf(lines());
  if (!root) throw problem ?? new NoRows(NO_ROWS);
  const tables = tablesIn(root, context.options);
  if (tables === 'example') {
    yield* entriesOfRows(onlyRowOf(lines()), context);
    return;
  }
  const reasons = accountForLoose(root, tables, context);
  if (tables.length === 0) throw reasons[0] ? new Problem(reasons[0]) : (problem ?? new NoRows(NO_ROWS));
  const stray = describeStrayLabels(root, tables);
  if (stray !== undefined) context.onNote(`${stray}. The texts are read without labels`);
  for (const reason of reasons) yield { origin: { file: context.file }, reason };
  const chosen = chosenAmong(tables, context);
  yield* entriesOfRows(rowsOfTables(lines, chosen), withEveryTextColumn(chosen, context));
}

/** A path through one table's name chooses that table. */
function chosenAmong(tables: readonly Table[], { options: { field = [] }, onLeftOut }: ReadingContext): Table[] {
  const leadsToTable = (path: string, { name }: Table): boolean =>
    name !== undefined && /[.[]/.test(path) && leadsTo(name, path);
  const isByPath = field.length > 0 && field.every((path) => tables.some((table) => leadsToTable(path, table)));
  return tables.filter((table) => {
    const isChosen = !isByPath || field.some((path) => leadsToTable(path, table));
    const holdsProse = (): boolean =>
      !table.isAside || valuesWithin(table.main).some(({ spelling }) => isProse(spelling));
    if (!isChosen && holdsProse()) onLeftOut(`"${table.name ?? ''}", which the "field" option does not name`);
    return isChosen;
  });
}

/** Lists of sentences that have one length may be columns, or each a class or a split. Either way all hold examples. */
function withEveryTextColumn(tables: readonly Table[], context: ReadingContext): ReadingContext {
  const [{ main, columns = [], header } = {}] = tables;
  const parts = main && !header && tables.length === 1 ? [main, ...columns] : [];
  const isUnusual = ({ key, values }: Part): boolean =>
    !isTextName(key) && values.some(({ spelling }) => isSentence(spelling));
  if (context.options.field?.length || parts.length < 2 || !parts.every(isUnusual)) return context;
  const field = parts.map(({ key }) => key);
  const paths = quoted(parts.map(({ path }) => `${path}[]`));
  context.onNote(
    `${quoted(field)} may be the columns of one table, or separate lists. They are read as columns, unless "field" is ${paths}`,
  );
  return { ...context, options: { ...context.options, field } };
}

async function* onlyRowOf(lines: Lines): AsyncGenerator<Row, void> {
  let [text, fault]: [string, string | undefined] = ['', undefined];
  for await (const line of lines) {
    if (text.length <= MOST_ROW_CHARACTERS) text += line.goesOn ? line.text : `${line.text}\n`;
    fault ??= line.fault;
  }
  if (text.length > MOST_ROW_CHARACTERS) fault = TOO_LONG.reason;
  const line = text.slice(0, text.search(/\S/)).split('\n').length;
  yield { line, values: fault === undefined ? parseRow(text, { line: 1, column: 1 }) : { reason: fault } };
}

/** The main containers stream by. The other columns are read first, and held. */
async function* rowsOfTables(lines: () => Lines, tables: readonly Table[]): AsyncGenerator<Row, void> {
  const held = new Map(
    tables.flatMap(({ columns = [] }) => columns.map(({ container }) => [container.address, [] as Item[]])),
  );
  if (held.size > 0) {
    // The second walk meets the same fault, after the rows before it.
    try {
      for await (const item of itemsIn(lines(), [...held.keys()])) held.get(item.parent.address)?.push(item);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
    }
  }
  const byAddress = new Map(tables.map((table) => [table.main.container.address, table]));
  for await (const item of itemsIn(lines(), [...byAddress.keys()])) {
    const table = declared(byAddress.get(item.parent.address));
    const others = (table.columns ?? []).map(({ container }) => held.get(container.address)?.[item.index]);
    const { line, column } = item.start;
    yield { table: table.name, isAside: table.isAside, line, column, values: valuesOf(table, item, others) };
  }
}

function valuesOf(
  { main, columns, header }: Table,
  item: Item,
  others: readonly (Item | undefined)[],
): Attempt<Value[]> {
  if (others.some((other) => other === undefined || other.key !== item.key)) {
    return { reason: 'the columns do not list their rows in one order' };
  }
  const cellOf = ({ json: source, start, parent }: Item): Attempt<Value[]> =>
    mapSuccess(source, ({ text }) => parseValue(text, start, parent.key ?? ''));
  const isWhole = !columns || header !== undefined;
  const own = isWhole
    ? mapSuccess(item.json, ({ text }) => parseRow(text, item.start, main.key || 'text', header))
    : cellOf(item);
  const cells = [own, ...others.map((other) => cellOf(declared(other)))];
  const index = item.key === undefined ? [] : [plainValue('index', 'index', 'key', item.key)];
  return cells.find(isFailure) ?? [...cells.flatMap((values) => (isFailure(values) ? [] : values)), ...index];
}

/** The members of the containers at these addresses. */
async function* itemsIn(lines: Lines, addresses: readonly string[]): AsyncGenerator<Item, void> {
  const [walker, wanted] = [JsonWalker.toward(addresses), new Set(addresses)];
  for await (const line of lines) {
    for (const item of walker.feed(line)) if (wanted.has(item.parent.address)) yield item;
  }
  walker.end();
}

/** Which row of a sheet or a CSV file names its columns, if any does. */
import { mode } from 'd3-array';
import { itemAt, Problem } from '../../core/failure';
import { isLabelName, namesText } from '../fields/names';
import { endsSentence, isProse, isSentence } from '../fields/prose';
import type { ReadingContext } from '../format';
import { isMissing } from './row';

/** How many rows a header is sought among. */
export const TOP_ROWS = 14;

export interface TopRow {
  /** Its line, or its row in a sheet. */
  readonly number: number;
  readonly cells: readonly string[];
}

type Cells = readonly string[];
type Context = Pick<ReadingContext, 'options' | 'onNote' | 'onLeftOut'>;

/**
 * Its index among the top rows. What stands above it is a title. Undefined if the first row is data.
 * @param describe names a row by its number.
 */
export function indexOfHeader(
  top: readonly TopRow[],
  context: Context,
  describe: (number: number) => string,
): number | undefined {
  const index = context.options.headerRow === undefined ? guessed(top, context, describe) : named(top, context);
  for (const [at, { number, cells }] of top.slice(0, (index ?? -1) + 1).entries()) {
    if (at === index && top.length > 1 ? cells.some(isSentence) : isProse(cells.join(' '))) {
      context.onLeftOut(`${describe(number)}, taken for ${at === index ? 'the header' : 'a title'}`);
    }
  }
  return index;
}

function named(top: readonly TopRow[], { options: { headerRow = 0 } }: Context): number | undefined {
  if (headerRow === 0) return undefined;
  const index = top.findIndex(({ number }) => number === headerRow);
  if (index < 0) throw new Problem(`the "headerRow" option names row ${headerRow}, which is empty or too far down`);
  return index;
}

function guessed(top: readonly TopRow[], context: Context, describe: (number: number) => string): number | undefined {
  const rows = top.map(({ cells }) => cells.map((cell) => cell.trim()));
  const widths = rows.map((cells) => cells.filter(Boolean).length);
  const usualWidth = mode(widths);
  const isWidest = (index: number): boolean => widths.slice(0, index).every((width) => width < itemAt(widths, index));
  const columnsAt = (index: number): Column[] => columnsOf(itemAt(rows, index), rows.slice(index + 1));
  const indices = [...rows.keys()].slice(0, TOP_ROWS).filter((index) => itemAt(widths, index) > 0);

  const isKnown = (index: number): boolean =>
    columnsAt(index).some(({ cell, below }, column) => {
      if (!namesText(cell, context.options) || (below.includes(cell) && !below.some(isProse))) return false;
      const above = rows.slice(0, index).map((cells) => cells[column] ?? '');
      return isWidest(index) || (index < 4 && isMostly(below, isProse) && !above.some(endsSentence));
    });
  const known = indices.find(isKnown);
  if (known !== undefined) return known;

  // A title has fewer cells than the rows, or has its cells only by a comma in its words.
  const isTitle = ({ cells }: TopRow, index: number): boolean =>
    (itemAt(widths, index) < usualWidth && cells[0] !== '' && !endsSentence(cells.join())) ||
    (itemAt(widths, index) === 1 && usualWidth > 1 && cells[0] !== '') ||
    (cells.some((cell) => cell.startsWith(' ')) && !top[index + 1]?.cells.some((cell) => cell.startsWith(' ')));
  const first = indices.find((index) => !isTitle(itemAt(top, index), index)) ?? 0;
  if (first > 0 && first < rows.length - 1 && readingOf(columnsAt(first)) === 'header') return first;
  if (rows.length === 0 || (widths[0] === 1 && usualWidth > 1 && first > 0)) return undefined;

  if (rows.length === 1 && widths[0] === 1 && !rows.flat().some(isSentence)) return 0;

  const reading = readingOf(columnsAt(0));
  const { number } = itemAt(top, 0);
  const either = `${describe(number)} may be the header or a row of data`;
  if (reading === 'perhaps header') context.onNote(`${either}. It is read as the header, unless "headerRow" is 0`);
  if (reading === 'perhaps data') {
    context.onNote(`${either}. It is read as data, unless "headerRow" is ${number}`);
  }
  return reading.endsWith('header') ? 0 : undefined;
}

/** A cell that may be a name, and the filled cells under it. */
interface Column {
  readonly cell: string;
  readonly below: Cells;
}

/** Files that were joined repeat their header, which says nothing of a column. */
function columnsOf(cells: Cells, rest: readonly Cells[]): Column[] {
  const body = cells.some(isProse) ? rest : rest.filter((other) => other.join() !== cells.join());
  return cells.map((cell, column) => ({
    cell,
    below: body.map((other) => other[column] ?? '').filter((text) => !isMissing(text)),
  }));
}

const NO_VALUE = /^(n\/?a|null|none|unknown|-?inf(inity)?|#.+[!?A]|[?-])$/i;
const USUAL_CLASS = /^(pos(itive)?|neg(ative)?|neutral|mixed|spam|ham|true|false)$/i;
const USUAL_LAST_WORD =
  /(^|[\s_])(text|review|feedback|comment|response|answer|question|sentence|description|title|message|opinion|note|name|date|id|score|rating)s?$/i;

/** By how a row differs from those under it. */
function readingOf(all: readonly Column[]): `${'perhaps ' | ''}${'header' | 'data'}` {
  const columns = all.filter(({ cell }) => !isMissing(cell) && !NO_VALUE.test(cell));
  const isNumbered = columns.length > 1 && columns.every(({ cell }, index) => cell === String(index));
  const texts = columns.filter(({ below }) => below.length === 0 || below.some(isProse));
  const hasSentence = texts.some(({ cell }) => /[.!]$/.test(cell) && cell.length > 4);
  if (isNumbered || columns.some(({ cell }) => isLabelName(cell))) return 'header';
  const namesNumbers = ({ cell, below }: Column): boolean =>
    isMostly(below, isNumber) && !(hasSentence ? /\p{N}/u.test(cell) : isNumber(cell));
  if (columns.some(namesNumbers)) {
    return hasSentence ? 'perhaps header' : 'header';
  }
  const isLikeBelow = ({ cell, below }: Column): boolean =>
    isNumber(cell) || USUAL_CLASS.test(cell) || below.includes(cell);
  const isName = ({ cell, below }: Column): boolean =>
    (/[?:]$/.test(cell) && !isMostly(below, (text) => text.endsWith('?'))) ||
    (USUAL_LAST_WORD.test(cell) && !isSentence(cell));
  if (columns.some(isLikeBelow) && !texts.some(isName)) return 'data';
  if (hasSentence) return 'data';
  if (columns.some(isName) || !texts.some(({ cell }) => /\s/.test(cell) || isSentence(cell))) return 'header';
  const isStrangeClass = ({ below }: Column): boolean => !below.some(isProse) && new Set(below).size < below.length;
  const isUnlike = ({ cell, below }: Column): boolean => isMostly(below, isSentence(cell) ? endsSentence : isSentence);
  return columns.some(isStrangeClass) && texts.every(isUnlike) ? 'perhaps header' : 'perhaps data';
}

const AMOUNT = /^[-+$€£ ]*\.?\p{Nd}[\p{Nd}\s.,:/%€Ee+-]*$/u;
const DATE = /^\d{1,4}[/.-]\d\d?[/.-]\d{1,4}([ T,]+\d\d?:\d\d.{0,25})?$/;

export function isDate(cell: string): boolean {
  return DATE.test(cell);
}

/** Or a date, or a price. */
export function isNumber(cell: string): boolean {
  return AMOUNT.test(cell) || DATE.test(cell);
}

function isMostly(cells: Cells, holds: (cell: string) => boolean): boolean {
  return 2 * cells.filter(holds).length > cells.length;
}

/** JSON within a cell, as tools write a structure into CSV. */
import { isFailure } from '../../core/failure';
import { applyEdits } from '../../core/span';
import { parseValue } from '../json/parse-row';
import { RowValues, type Value } from '../rows/row';
import { whole } from './annotation';
import type { Change } from './change';
import { splicerOf } from './splices';

/** The values within it, under its own path. Undefined if it holds no list or object. */
function valuesWithin({ type, spelling, path }: Value): Value[] | undefined {
  if (type !== 'string' || !/^\s*[[{]/.test(spelling)) return undefined;
  // On one line, a column is an offset.
  const values = parseValue(spelling.replaceAll('\n', ' '), { line: 1, column: 0 }, path);
  return isFailure(values) ? undefined : values;
}

/** The row, with the values within some cells in the place of those. */
export function unfolded(row: RowValues, isWanted: (value: Value) => boolean): RowValues {
  return new RowValues(row.all.flatMap((value) => (isWanted(value) ? valuesWithin(value) : undefined) ?? value));
}

/** The changes to what lies within a cell become one change of that cell. */
export function folded(changes: readonly Change[], row: RowValues): Change[] | undefined {
  const holders = row.all.filter(
    ({ type, path }) => type === 'string' && changes.some((change) => liesIn(change, path)),
  );
  const outer = holders.map((cell) => {
    const splices = whole(
      changes.filter((change) => liesIn(change, cell.path)).map(splicerOf(valuesWithin(cell) ?? [])),
    );
    const edits = splices?.map(({ start, end, replacement }) => ({
      start: start.column,
      end: end.column,
      replacement,
    }));
    return (
      edits && {
        path: cell.path,
        to: applyEdits(
          cell.spelling,
          edits.sort((a, b) => a.start - b.start),
        ),
      }
    );
  });
  return whole([...outer, ...changes.filter((change) => !holders.some(({ path }) => liesIn(change, path)))]);

  function liesIn({ path }: Change, cell: string): boolean {
    return (
      !row.all.some((value) => value.path === path) && (path.startsWith(`${cell}.`) || path.startsWith(`${cell}[`))
    );
  }
}

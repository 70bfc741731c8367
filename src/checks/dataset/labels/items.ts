/** Which rows are votes on one item. */
import { group } from 'd3-array';
import type { Example } from '../features/example';

/** In the order of their first rows. They have one item in the file, or else the same texts from different annotators. */
export function itemsAmong(rows: readonly Example[]): Example[][] {
  const mayJoin = (row: Example): boolean => row.annotator !== undefined;
  const named = group(
    rows.filter((row) => mayJoin(row) && row.origin.item !== undefined),
    (row) => `${row.origin.item ?? ''}\0${textKeyOf(row)}`,
  );
  const items = [...named.values()].filter(({ length }) => length > 1);
  const placed = new Set(items.flat());
  const byText = group(
    rows.filter((row) => mayJoin(row) && !placed.has(row)),
    textKeyOf,
  );
  const alone = rows.filter((row) => !mayJoin(row)).map((row) => [row]);
  return [...items, ...[...byText.values()].flatMap(byQuestion), ...alone].sort(
    (a, b) => (a[0]?.index ?? 0) - (b[0]?.index ?? 0),
  );
}

/** If one annotator labels a text twice beside different values, such as two aspects, those values are part of the question. */
function byQuestion(rows: Example[]): Example[][] {
  if (rows.length === 1) return [rows];
  const isAskedTwice = [...group(rows, annotatorKeyOf).values()].some((own) =>
    own.some(({ unread }) => unread !== own[0]?.unread),
  );
  return isAskedTwice ? [...group(rows, ({ unread }) => unread).values()] : [rows];
}

/** An annotator's spreadsheet may have changed the spacing. */
export function textKeyOf({ rank, text }: Example): string {
  return `${rank} ${text.toLowerCase().replace(/\s+/g, ' ').trim()}`;
}

export function annotatorKeyOf({ annotator = '' }: { readonly annotator?: string }): string {
  return annotator.trim().toLowerCase();
}

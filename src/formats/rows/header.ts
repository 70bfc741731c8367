/** The row of a sheet or a CSV file that names its columns. */
import type { Attempt } from '../../core/failure';
import { excerpt } from '../../core/wording/phrases';

/** How many rows a header is sought among. */
export const TOP_ROWS = 14;

/**
 * Rows above the header are passed over only if they have fewer cells, so that no row of data can be.
 * @param isColumn knows a name that only a header would have. Without one, a title must be a single cell.
 */
export function indexOfHeader(top: readonly (readonly string[])[], isColumn: (name: string) => boolean): number {
  const widths = top.map((cells) => cells.filter((cell) => cell.trim() !== '').length);
  const widestAbove = (index: number): number => Math.max(0, ...widths.slice(0, index));
  const headsRows = (index: number): boolean => widths.slice(index + 1).filter((width) => width > 1).length > 0;
  const isUnderTitle = (cells: readonly string[], index: number): boolean =>
    (widths[index] ?? 0) > 1 && widestAbove(index) <= 1 && headsRows(index) && !cells.some(isProse);
  const isKnown = (cells: readonly string[], index: number): boolean =>
    cells.some(isColumn) && widestAbove(index) < (widths[index] ?? 0);
  const known = top.findIndex(isKnown);
  const found = known < 0 ? top.findIndex(isUnderTitle) : known;
  return found < 0 ? widths.findIndex((width) => width > 0) : found;
}

/** A first row of data, taken for a header, would go unchecked without a word. */
export function namesIn(header: readonly string[]): Attempt<string[]> {
  const names = header.map((name) => name.trim());
  const prose = names.find(isProse);
  if (prose !== undefined || (names.some((name) => /^\d+$/.test(name)) && names.some((name) => name.includes(' ')))) {
    return { reason: `the first row must name the columns, but it holds "${excerpt(prose ?? names.join(), 60)}"` };
  }
  return names;
}

function isProse(cell: string): boolean {
  const words = cell.trim().split(/\s+/, 6).length;
  return (words > 5 || (words > 1 && /[.!]$/.test(cell.trim()))) && !cell.trim().endsWith('?');
}

/** pandas writes these for a missing value. */
export function isMissing(cell: string): boolean {
  return cell === '' || cell === 'NaN' || cell === 'nan';
}

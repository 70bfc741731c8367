import { inert } from '../core/wording/inert';

export type Rows = readonly (readonly string[])[];

/** In aligned columns. */
export function formatTable(rows: Rows): string {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lineOf = (row: readonly string[]): string => row.map((cell, column) => cell.padEnd(widthOf(column))).join('  ');
  return rows.map((row) => `${inert(lineOf(row).trimEnd())}\n`).join('');
}

/** How a row must change to say another label. */
import type { SourceRange } from '../../core/source-map';

export interface Change {
  /** Of a value, or of a list or an object that it replaces whole. */
  readonly path: string;
  readonly to: Written;
}

export type Written = string | Literal | readonly Written[] | ReadonlyMap<string, Written>;

/** A number, `true` or `false`, which JSON writes without quotes. */
export class Literal {
  constructor(readonly spelling: string) {}
}

export function isList(written: Written): written is readonly Written[] {
  return Array.isArray(written);
}

export function jsonOf(written: Written, comma = ', '): string {
  if (typeof written === 'string') return JSON.stringify(written);
  if (written instanceof Literal) return written.spelling;
  if (isList(written)) return `[${written.map((item) => jsonOf(item, comma)).join(comma)}]`;
  const colon = comma.replace(',', ':');
  return `{${Array.from(written, ([key, value]) => JSON.stringify(key) + colon + jsonOf(value, comma)).join(comma)}}`;
}

/** For a format whose cells are all text. */
export function cellOf(written: Written): string {
  return typeof written === 'string' ? written : jsonOf(written);
}

/** What to put in the place of a stretch of a text file. */
export interface Splice extends SourceRange {
  readonly replacement: string;
}

/** Of one row. A text format has splices, and any other changes. */
export interface Revision {
  readonly splices: readonly Splice[];
  readonly changes: readonly Change[];
}

/** Undefined if the row cannot hold that label. `text` is the path of the text whose label it is. */
export type Relabel = (label: string, text?: string) => Revision | undefined;

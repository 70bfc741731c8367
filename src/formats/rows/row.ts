/** What the reader of a dataset format makes of its file. */
import type { Attempt } from '../../core/failure';
import type { MappedText } from '../../core/source-map';
import type { Change, Splice } from '../labels/change';

export interface Row {
  /** A file may have several tables, one after another, each with its own fields. */
  readonly table?: string;
  /** Whether its table seems to be no list of examples, but of tags or the like. */
  readonly isAside?: boolean;
  readonly line?: number;
  /** Only in a format whose rows can share a line. */
  readonly column?: number;
  readonly values: Attempt<readonly Value[]>;
}

export interface Value {
  /** Where it stands: `messages[1].content`. */
  readonly path: string;
  /** The field that it belongs to: `messages[].content`. */
  readonly field: string;
  /** `string`, `null`, or another word that can follow "a". */
  readonly type: string;
  /** As the file wrote it. A number is never parsed, which could change its digits. */
  readonly spelling: string;
  /** For a label that is stored as a number, and spelled here by the name that the file gives it. */
  readonly number?: string;
  /** Those names, from number 0 up. */
  readonly classes?: readonly string[];
  /** In a workbook. */
  readonly cell?: string;
  /** For a string. */
  decode(): MappedText;
  /** In a text format. The change is to this value, or to what holds it or stands beside it. Undefined if it cannot be made. */
  spliceFor?(change: Change): Splice | undefined;
}

/** The values of one row, which can be looked up. */
export class RowValues {
  private index: Map<string, Value> | undefined;

  constructor(readonly all: readonly Value[]) {}

  /** The value at a path, or the first of a field. A null is none. */
  at(name: string): Value | undefined {
    if (!this.index) {
      this.index = new Map();
      for (const value of this.all.toReversed()) {
        if (value.type !== 'null') this.index.set(value.field, value).set(value.path, value);
      }
    }
    return this.index.get(name);
  }
}

/** For a value that has no place of its own in a text file. */
export function plainValue(path: string, field: string, type: string, spelling: string): Value {
  return { path, field, type, spelling, decode: () => ({ text: spelling, map: [] }) };
}

/** pandas writes these for a missing value. */
export function isMissing(cell: string): boolean {
  return cell === '' || cell === 'NaN' || cell === 'nan';
}

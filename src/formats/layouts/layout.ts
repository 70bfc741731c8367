import { keyIn, LABEL_NAMES } from '../fields/names';
import type { Control } from '../labels/annotation';
import type { RowValues } from '../rows/row';

/** How an annotation tool arranges the rows that it exports. Each pattern is matched against the names of fields. */
export interface Layout {
  readonly tool: string;
  /** It is known by a field for each of these. */
  readonly marks: readonly RegExp[];
  /** Where it keeps what was annotated. */
  readonly text: RegExp;
  /** Where it keeps what annotators wrote. */
  readonly answers?: RegExp;
  /** What may be taken for a label, of whichever control. */
  readonly label: RegExp;
  readonly id?: RegExp;
  /** What the rows that are votes on one item have in common. */
  readonly item?: RegExp;
  readonly annotator?: RegExp;
  /** The questions that some rows answer, the likeliest to be the label first. */
  readonly controlsIn: (rows: readonly RowValues[]) => Control[];
  /** Whether a row was rejected in the tool. */
  readonly isWithdrawn?: (row: RowValues) => boolean;
  /** Whether its CSV leaves out the empty cells at the end of a row. */
  readonly hasShortRows?: boolean;
}

const ASIDE = /confiden|certain|difficult|familiar|time|duration|comment|feedback|consent|gender|^age$|attention/;

/** Whether it asks about the work itself, and not about the text. */
export function isAside({ name }: Control): boolean {
  return ASIDE.test(questionIn(name));
}

function questionIn(name: string): string {
  return keyIn(name.replace(/(?<=\..+)\.labels?$/, ''));
}

/** A usual name comes first, and an aside last. */
export function likeliestFirst(controls: readonly Control[]): Control[] {
  const rankOf = (control: Control): number => {
    const usual = LABEL_NAMES.indexOf(questionIn(control.name));
    return usual >= 0 ? usual : LABEL_NAMES.length + Number(isAside(control));
  };
  return controls.toSorted((a, b) => rankOf(a) - rankOf(b));
}

/** In the order in which they first come. */
export function fieldsIn(rows: readonly RowValues[]): string[] {
  return [...new Set(rows.flatMap((row) => row.all.map(({ field }) => field)))];
}

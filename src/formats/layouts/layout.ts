import type { Value } from '../rows/row';

/** How an annotation tool arranges the rows that it exports. Each pattern is matched against the names of fields. */
export interface Layout {
  readonly tool: string;
  /** It is known by a field for each of these. */
  readonly marks: readonly RegExp[];
  /** Where it keeps what was annotated. */
  readonly text: RegExp;
  /** Where it keeps what annotators wrote. */
  readonly answers?: RegExp;
  readonly label: RegExp;
  readonly id?: RegExp;
  readonly annotator?: RegExp;
  /** A row without the labels that were rejected or withdrawn. */
  readonly accepted?: (row: readonly Value[]) => readonly Value[];
  /** Whether its CSV leaves out the empty cells at the end of a row. */
  readonly hasShortRows?: boolean;
}

import { Problem } from '../core/failure';

export const SIDES = ['kept', 'quarantine'] as const;

export type Side = (typeof SIDES)[number];

/** A vote whose item another row stands for goes to neither. */
export type Destination = Side | 'neither';

/** Where each row of a file goes, in the order in which its format reads them. */
export interface Plan {
  readonly sides: readonly Destination[];
  /** By row, from 0: the label that it gets, and the path of the text that this is of. */
  readonly labels: ReadonlyMap<number, { readonly label: string; readonly text?: string }>;
  /** In a text format, the line on which each row starts. */
  readonly lines: readonly number[];
  /** Those whose rows were read. */
  readonly tables: ReadonlySet<string | undefined>;
}

/** The next bytes of one output, or of both. */
export interface Piece {
  readonly side: Destination | 'both';
  readonly bytes: Uint8Array;
  /** Set where the labels have a file of their own, and these are its bytes. */
  readonly isLabels?: boolean;
}

export function sideAt({ sides }: Pick<Plan, 'sides'>, row: number): Destination {
  const side = sides[row];
  if (side === undefined) throw miscount();
  return side;
}

/** A second reading that finds other rows would put some in the wrong file. */
export function checkCount({ sides }: Pick<Plan, 'sides'>, rows: number): void {
  if (rows !== sides.length) throw miscount();
}

function miscount(): Problem {
  return new Problem('its rows cannot be told apart in its bytes. Save it as UTF-8, and try again');
}

/** Of rows, or of their passages, by their status. */
export type Counts = Record<'flagged' | 'clear' | 'unchecked', number>;

export function noCounts(): Counts {
  return { flagged: 0, clear: 0, unchecked: 0 };
}

export function totalOf({ flagged, clear, unchecked }: Counts): number {
  return flagged + clear + unchecked;
}

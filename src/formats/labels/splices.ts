import type { Value } from '../rows/row';
import type { Change, Splice } from './change';
import { isWithin } from './annotation';

/** Finds where a change goes in the text of a row. An empty list and a missing key are found by what stands beside them. */
export function splicerOf(values: readonly Value[]): (change: Change) => Splice | undefined {
  return (change) => {
    const holder = change.path.slice(0, Math.max(0, change.path.lastIndexOf('.')));
    const nearest =
      values.find((value) => isWithin(value, change.path)) ??
      values.find((value) => holder === '' || isWithin(value, holder));
    return nearest?.spliceFor?.(change);
  };
}

import { rollup, sum, variance } from 'd3-array';

/**
 * Krippendorff's alpha: 1 if the annotators always agree, and 0 if they agree as often as chance would have them.
 * Undefined where no item has two votes, or all votes are the same.
 */
export function krippendorffsAlpha(
  items: readonly (readonly number[])[],
  scale: 'nominal' | 'interval',
): number | undefined {
  const paired = items.filter(({ length }) => length > 1);
  /** The mean difference of two of these, times their number. */
  const disagreementIn = (values: readonly number[]): number => {
    const { length } = values;
    if (scale === 'interval') return 2 * length * (variance(values) ?? 0);
    const counts = rollup(values, (same) => same.length, Number).values();
    return (length ** 2 - sum(counts, (count) => count ** 2)) / (length - 1);
  };
  const expected = paired.length > 0 ? disagreementIn(paired.flat()) : 0;
  return expected > 0 ? 1 - sum(paired, disagreementIn) / expected : undefined;
}

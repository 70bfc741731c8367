/** Which rows need the encoder. It takes far longer over a row than the words do, and they can clear most labels alone. */
import { group, quantile, sort } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { mixed } from '../../../numerics/minhash';
import { type Blend, doubtOf, type HeldOut, LEAST_DOUBT } from './blend';

/** A sample has so many rows of each class, however rare that is. */
const FEWEST_IN_CLASS = 30;
/** Of the wrong labels that both voices would doubt, the share that the words may clear. */
const MOST_MISSED = 0.02;
/** At least this share of the rows is looked at, since real mistakes are likelier labels than random ones. */
const LEAST_SHARE = 0.05;

interface Drawn {
  /** Of its text. */
  readonly lot: number;
  readonly trueClass: number;
}

/** About so many rows, in the order of their lots. So a delivery with a few changes has nearly the same, and the cache their vectors. */
export function drawnFrom<Row extends Drawn>(rows: readonly Row[], size: number): Row[] {
  const byLot = (some: readonly Row[]): Row[] => sort(some, (a, b) => a.lot - b.lot);
  return byLot(
    [...group(rows, ({ trueClass }) => trueClass).values()].flatMap((same) =>
      byLot(same).slice(0, Math.max(FEWEST_IN_CLASS, Math.ceil((size * same.length) / rows.length))),
    ),
  );
}

/**
 * The probability above which the words clear a label. It comes from a trial: each row of a sample gets a wrong label,
 * and nearly all those that both voices would doubt must lie below. So the less the words know, the more rows are embedded.
 */
export function clearingSupport(sample: readonly HeldOut[], blend: Blend): number {
  const classes = blend.priors.length;
  const rights: number[] = [];
  const wrongs: number[] = [];
  for (const [index, [voices, trueClass]] of sample.entries()) {
    const wrong = (trueClass + 1 + (mixed(index) % (classes - 1))) % classes;
    const byWords = blend.chancesOf({ words: voices.words });
    rights.push(itemAt(byWords, trueClass));
    if (doubtOf(itemAt(blend.chancesOf(voices), wrong), classes) > LEAST_DOUBT) wrongs.push(itemAt(byWords, wrong));
  }
  return Math.max(quantile(rights, LEAST_SHARE) ?? 1, quantile(wrongs, 1 - MOST_MISSED) ?? 0);
}

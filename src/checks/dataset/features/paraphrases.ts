/**
 * A rephrasing is near its original, and nearer than other texts are, as one that is only of the same kind is not.
 * So its score is its cosine with the nearest, plus its lead over the crowd around the two.
 */
import { mean } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { type Neighbour, NeighbourIndex } from '../../../numerics/neighbours';
import type { Corpus } from './corpus';

const LEAST_SCORE = 1.05;
/** The crowd is so many of the next originals, or the last of so many texts that are near the same one. */
const CROWD = 5;
/** A small test set has nothing of the same kind, so a crowd is taken to be at least this near. */
const LEAST_CROWD = 0.45;

export interface Placed<T> {
  readonly item: T;
  readonly vector: Int8Array;
}

/** Each text that rephrases one of the originals, with that one. */
export async function paraphrasesAmong<T>(
  texts: readonly Placed<T>[],
  originals: readonly Placed<T>[],
  corpus: Corpus,
): Promise<[T, T][]> {
  const index = new NeighbourIndex(originals.map(({ vector }) => vector));
  await corpus.each(index.growth(), () => undefined);
  const leads = ({ cosine }: Neighbour, crowd = 0): boolean => 2 * cosine - Math.max(LEAST_CROWD, crowd) >= LEAST_SCORE;
  /** By original, the cosines of the texts that are nearest to it, the greatest first. */
  const crowds = originals.map((): number[] => []);
  const candidates: [T, Neighbour][] = [];
  await corpus.each(texts, ({ item, vector }) => {
    const neighbours = index.nearestTo(vector, 1 + CROWD);
    for (const { index: original, cosine } of neighbours) {
      crowds[original] = [...itemAt(crowds, original), cosine].sort((a, b) => b - a).slice(0, CROWD);
    }
    const [nearest, ...next] = neighbours;
    if (
      nearest &&
      leads(
        nearest,
        mean(next, ({ cosine }) => cosine),
      )
    )
      candidates.push([item, nearest]);
  });
  return candidates
    .filter(([, nearest]) => leads(nearest, crowds[nearest.index]?.[CROWD - 1]))
    .map(([item, nearest]) => [item, itemAt(originals, nearest.index).item]);
}

/**
 * A rephrasing is near its original, and nearer than other texts are, as one that is only of the same kind is not.
 * So its score is its cosine with the nearest, plus its lead over the crowd around the two. The encoder hardly sees
 * figures, which a rephrasing keeps and a question of the same kind does not, so they count too.
 */
import { intersection, mean } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { NeighbourIndex } from '../../../numerics/neighbours';
import type { Corpus } from './corpus';
import type { Part } from './example';

const LEAST_SCORE = 1.05;
/** The crowd is so many of the next originals, or the last of so many texts that are near the same one. */
const CROWD = 5;
/** A small test set has nothing of the same kind, so a crowd is taken to be at least this near. */
const LEAST_CROWD = 0.45;

/** Where both have at least `fewest`, the share of them that they have in common, less the `usual`, adds to the score. */
const FIGURES = { fewest: 2, usual: 0.7, weight: 0.2 };

export interface Placed {
  readonly part: Part;
  readonly vector: Int8Array;
}

/** Each text that rephrases one of the originals, with that one. */
export async function paraphrasesAmong(
  texts: readonly Placed[],
  originals: readonly Placed[],
  corpus: Corpus,
): Promise<(readonly [Part, Part])[]> {
  const index = new NeighbourIndex(originals.map(({ vector }) => vector));
  await corpus.each(index.growth(), () => undefined);
  /** By original, the cosines of the texts that are nearest to it, the greatest first. */
  const crowds = originals.map((): number[] => []);
  const candidates: { pair: readonly [Part, Part]; original: number; mostCrowd: number }[] = [];
  await corpus.each(texts, ({ part, vector }) => {
    const neighbours = index.nearestTo(vector, 1 + CROWD);
    for (const { index: original, cosine } of neighbours) {
      crowds[original] = [...itemAt(crowds, original), cosine].sort((a, b) => b - a).slice(0, CROWD);
    }
    const [nearest, ...next] = neighbours;
    if (!nearest) return;
    const pair = [part, itemAt(originals, nearest.index).part] as const;
    const mostCrowd = 2 * nearest.cosine + byFigures(pair) - LEAST_SCORE;
    const crowd = Math.max(LEAST_CROWD, mean(next, ({ cosine }) => cosine) ?? 0);
    if (crowd <= mostCrowd) candidates.push({ pair, original: nearest.index, mostCrowd });
  });
  return candidates
    .filter(({ original, mostCrowd }) => (crowds[original]?.[CROWD - 1] ?? 0) <= mostCrowd)
    .map(({ pair }) => pair);
}

function byFigures(pair: readonly Part[]): number {
  const figures = pair.map(
    ({ tokens, example }) => new Set(tokens.filter((token) => /\d/.test(example.vocabulary.spell(token)))),
  );
  const fewer = Math.min(...figures.map(({ size }) => size));
  return fewer < FIGURES.fewest ? 0 : FIGURES.weight * (intersection(...figures).size / fewer - FIGURES.usual);
}

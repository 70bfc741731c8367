/** Which rows are an attack on which, or its original. */
import type { Copies } from './copies';
import type { Corpus } from './corpus';
import type { Difference } from './differences';
import type { Example, Part } from './example';
import { isShared } from './items';
import { attackBetween, isOfTemplate } from './swaps';
import { counterpartOf, labelsDiffer, textsIn } from './twins';

/** So many of the rows that have a reworded text are tried as the other one. */
const MOST_CANDIDATES = 20;
/** Several hypotheses on one premise, or questions on one passage, are written to be alike. So they must share more bits. */
const BITS_BESIDE_SHARED = 120;

export interface Rewording {
  readonly own: Part;
  readonly other: Part;
  readonly swaps: readonly Difference[];
}

export async function rewordingsIn(corpus: Corpus): Promise<Map<Example, Rewording[]>> {
  const [texts, dictionary] = [await corpus.shared(textsIn), await corpus.models.dictionary()];
  const candidates = new Set<Copies>();
  await corpus.each(texts.all, (copies) => {
    for (const { other } of isOfTemplate(copies) ? [] : copies.twins) candidates.add(copies).add(other);
  });
  const rewordingsOf = (own: Part): Rewording[] => {
    const [row, copies] = [own.example, texts.copiesOf(own)];
    if (!candidates.has(copies)) return [];
    const hasShared = row.parts.some((part) => part !== own && part.role !== 'system' && isShared(part));
    const isOther = (other: Part): boolean =>
      other.example !== row &&
      other.example.rank === row.rank &&
      texts.correspond(row, other.example, (part, twin) => attackBetween(part, twin, dictionary) !== undefined) &&
      counterpartOf(own, other.example) === other;
    return copies.twins.flatMap((twin) => {
      const swaps =
        hasShared && copies.bitsWith(twin.other) < BITS_BESIDE_SHARED
          ? undefined
          : attackBetween(copies, twin, dictionary);
      const others = swaps ? twin.other.parts.slice(0, MOST_CANDIDATES).filter(isOther) : [];
      const isContrast = row.parts.length > 1 && others.some(({ example }) => labelsDiffer(row, example));
      return swaps && others[0] && !isContrast ? { own, other: others[0], swaps } : [];
    });
  };
  const rewordings = new Map<Example, Rewording[]>();
  await corpus.each(corpus.rows, (row) => {
    const own = row.parts.flatMap(rewordingsOf);
    if (own.length > 0) rewordings.set(row, own);
  });
  return rewordings;
}

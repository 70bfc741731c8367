import { sum } from 'd3-array';
import { itemAt } from '../../core/failure';
import { capitalised, excerpt, listed } from '../../core/wording/phrases';
import { isFunctionWord } from '../../rewording/words';
import type { Copies, Twin } from './features/copies';
import type { Corpus } from './features/corpus';
import type { Part } from './features/example';
import { besideTwin, type Change, changesTo, describeLabels, labelsDiffer, textsIn } from './features/twins';
import type { DatasetRule, Found, Member } from './rule';

/** Shorter texts are often written alike by chance. */
const FEWEST_WORDS = 7;
/**
 * What the words that two texts share must say, in bits. Below `plain`, people may have written both, so the swaps must be
 * one for one, and one word among them `rare`. Below `ample`, swapped function words count for nothing.
 */
const BITS = { least: 45, plain: 85, ample: 120, rare: 14 };
/** A text with more twins than this is of a template, whose blanks were filled in. */
const MOST_TWINS = 4;
/** So many of the rows that have a reworded text are tried as the original. */
const MOST_CANDIDATES = 20;

export const rewordedCopy: DatasetRule = {
  id: 'reworded-copy',
  severity: 'error',
  title: 'Reworded copy',
  summary: 'The row is another row with a few words swapped.',
  help: 'This is how attacks on a classifier are made, and how a copy is hidden. The text cannot say which of the two came first, so both are flagged. Judge the original fine.',
  symbol: '≈',
  async find(corpus) {
    const texts = await corpus.shared(textsIn);
    const originalOf = (part: Part): { other: Part; twin: Twin } | undefined => {
      const { example: row } = part;
      const own = texts.copiesOf(part);
      // Several hypotheses on one premise are written to differ in a word, and in their labels.
      const isOriginal = ({ example }: Part): boolean =>
        example !== row &&
        example.rank === row.rank &&
        !(row.parts.length > 1 && labelsDiffer(row, example)) &&
        texts.correspond(row, example, () => true);
      for (const twin of own.twins) {
        const other = isRewording(own, twin, corpus) && twin.other.parts.slice(0, MOST_CANDIDATES).find(isOriginal);
        if (other) return { other, twin };
      }
      return undefined;
    };

    const found: Found[] = [];
    const families = new Map<string, Member[]>();
    await corpus.each(corpus.rows, (row) => {
      for (const part of row.parts) {
        const { other, twin } = originalOf(part) ?? {};
        if (!other || !twin) continue;
        const own = texts.copiesOf(part);
        const swaps = describeSwaps(swapsAmong(changesTo(own, twin), own, twin.other), corpus);
        const predicate = `is ${other.example.placeFor(row)} with ${swaps}.${describeLabels(row, other.example)}`;
        const [ownKey, otherKey] = [texts.keyInSplit(row), texts.keyInSplit(other.example)];
        const members = families.get(otherKey) ?? families.get(ownKey) ?? [];
        if (members.length === 0) found.push({ message: `${capitalised(row.placeFor())} ${predicate}`, members });
        families.set(ownKey, members).set(otherKey, members);
        members.push({ ...besideTwin(part, other, texts), message: `It ${predicate}` });
        return;
      }
    });
    return found;
  },
};

/** Whether words were swapped in a text that nobody would write twice by chance. */
export function isRewording(own: Copies, twin: Twin, { vocabulary }: Corpus): boolean {
  const { other, bits } = twin;
  if (own.length < FEWEST_WORDS || other.length < FEWEST_WORDS || bits < BITS.least) return false;
  if (Math.min(own.twinCount, other.twinCount) > MOST_TWINS) return false;
  // A report that is brought up to date changes its figures, and gains or loses whole phrases.
  const isIdle = (word: string): boolean => /\d/.test(word) || (bits < BITS.ample && isFunctionWord(word));
  const changes = changesTo(own, twin);
  const meant = swapsAmong(changes, own, other)
    .map((swap) => swap.flat())
    .filter((words) => !words.map(vocabulary.spell).every(isIdle));
  const unpaired = sum(changes, (change) => Math.abs(change.own.length - change.other.length));
  if (bits >= BITS.plain) return meant.length > 0 && unpaired <= meant.length + Number(bits > 2 * BITS.ample);
  return unpaired === 0 && meant.flat().some((word) => vocabulary.bitsOf(word) >= BITS.rare);
}

type Swap = readonly [own: number[], other: number[]];

/** The words of each, where both have some. */
function swapsAmong(changes: readonly Change[], own: Copies, other: Copies): Swap[] {
  const wordsOf = ({ words }: Copies, positions: readonly number[]): number[] =>
    positions.map((at) => itemAt(words, at));
  return changes
    .filter((change) => change.own.length > 0 && change.other.length > 0)
    .map((change) => [wordsOf(own, change.own), wordsOf(other, change.other)]);
}

function describeSwaps(all: readonly Swap[], { vocabulary }: Corpus): string {
  const swaps = all.map((swap) =>
    swap.map((words) => `“${excerpt(words.map(vocabulary.spell).join(' '), 30)}”`).join(' for '),
  );
  return listed(swaps.length > 3 ? [...swaps.slice(0, 2), `${swaps.length - 2} more swaps`] : swaps);
}

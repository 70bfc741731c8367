import { sum } from 'd3-array';
import { itemAt } from '../../core/failure';
import { capitalised, excerpt, listed } from '../../core/wording/phrases';
import { isFunctionWord } from '../../rewording/words';
import type { Copies, Twin } from './features/copies';
import type { Dataset } from './features/dataset';
import { besideTwin, type Change, changesTo, copiesIn, describeLabels } from './features/twins';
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

export const rewordedCopy: DatasetRule = {
  id: 'reworded-copy',
  severity: 'error',
  title: 'Reworded copy',
  summary: 'The row is another row with a few words swapped.',
  help: 'This is how attacks on a classifier are made, and how a copy is hidden. The text cannot say which of the two came first, so both are flagged. Judge the original fine.',
  symbol: '≈',
  async find(dataset) {
    const found: Found[] = [];
    const twinOf = (copies: Copies): Twin | undefined =>
      copies.twins.find((twin) => twin.other.rows.length > 0 && isRewording(copies, twin, dataset));
    const families = new Map<Copies, Member[]>();
    await dataset.each(await dataset.shared(copiesIn), (copies) => {
      const [twin, row] = [twinOf(copies), copies.rows[0]];
      if (!twin || !row) return;
      const other = itemAt(twin.other.rows, 0);
      const changes = changesTo(copies, twin);
      const swaps = describeSwaps(swapsAmong(changes, copies, twin.other), dataset);
      const members = families.get(twin.other) ?? families.get(copies) ?? [];
      if (members.length === 0) {
        found.push({
          message: `${capitalised(row.placeFor())} is ${other.placeFor(row)} with ${swaps}.${describeLabels(row, other)}`,
          members,
        });
      }
      families.set(copies, members).set(twin.other, members);
      for (const own of copies.rows) {
        members.push({
          ...besideTwin(own, other, changes, dataset),
          message: `It is ${other.placeFor(own)} with ${swaps}.${describeLabels(own, other)}`,
        });
      }
    });
    return found;
  },
};

/** Whether words were swapped in a text that nobody would write twice by chance. */
export function isRewording(own: Copies, twin: Twin, { vocabulary }: Dataset): boolean {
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

function describeSwaps(all: readonly Swap[], { vocabulary }: Dataset): string {
  const swaps = all.map((swap) =>
    swap.map((words) => `“${excerpt(words.map(vocabulary.spell).join(' '), 30)}”`).join(' for '),
  );
  return listed(swaps.length > 3 ? [...swaps.slice(0, 2), `${swaps.length - 2} more swaps`] : swaps);
}

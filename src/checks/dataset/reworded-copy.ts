import { isFailure } from '../../core/failure';
import { capitalised, excerpt, listed } from '../../core/wording/phrases';
import { oddsOfCopy, type Witnesses } from './features/authorship';
import { wordsIn } from './features/classes';
import type { Texts } from './features/copies';
import type { Difference } from './features/differences';
import type { Example } from './features/example';
import { type Rewording, rewordingsIn } from './features/rewordings';
import { besideTwin, describeLabels, textsIn } from './features/twins';
import type { DatasetRule, Found, Member } from './rule';

/** A row passes as the original if the log of the odds for that is at least this. Where neither does, an attack would be kept too often. */
const SURE = 2;

export const rewordedCopy: DatasetRule = {
  id: 'reworded-copy',
  severity: 'error',
  title: 'Reworded copy',
  summary: 'The row is another row with a few words swapped, as an attack swaps them.',
  help: 'This is how attacks on a classifier are made, and how a copy is hidden. The likelier copy is flagged, and its original is kept. Where the words cannot tell which came first, both are flagged: judge the original fine.',
  remedy: 'Replace the row with a new one.',
  symbol: '≈',
  async find(corpus) {
    const rewordings = await corpus.shared(rewordingsIn);
    if (rewordings.size === 0) return [];
    const [texts, words] = [await corpus.shared(textsIn), await corpus.shared(wordsIn)];
    const dictionary = await corpus.models.dictionary();
    const witnesses: Witnesses = { texts, dictionary, words: isFailure(words) ? undefined : words };

    const families = new Families(texts);
    await corpus.each(rewordings, ([row, all]) => {
      const [likeliest] = all
        .map((rewording) => ({
          ...rewording,
          odds: oddsOfCopy(rewording.own, rewording.other, rewording.swaps, witnesses),
        }))
        .sort((a, b) => b.odds - a.odds);
      if (likeliest && likeliest.odds > -SURE) families.add(row, likeliest, likeliest.odds >= SURE);
    });
    return families.found;
  },
};

/** A text and its rewordings make one pattern. */
class Families {
  readonly found: Found[] = [];
  private readonly byText = new Map<string, Member[]>();

  constructor(private readonly texts: Texts) {}

  add(row: Example, { own, other, swaps }: Rewording, isSure: boolean): void {
    const { texts, byText } = this;
    const verdict = isSure ? 'That row reads more like the original.' : 'Either may be the original.';
    const predicate = `is ${other.example.placeFor(row)} with ${describeSwaps(swaps)}. ${verdict}${describeLabels(row, other.example)}`;
    const [ownKey, otherKey] = [texts.keyInSplit(row), texts.keyInSplit(other.example)];
    const members = byText.get(otherKey) ?? byText.get(ownKey) ?? [];
    if (members.length === 0) this.found.push({ message: `${capitalised(row.placeFor())} ${predicate}`, members });
    byText.set(ownKey, members).set(otherKey, members);
    members.push({ ...besideTwin(own, other, texts), message: `It ${predicate}` });
  }
}

function describeSwaps(all: readonly Difference[]): string {
  const swaps = all.map(({ words }) => words.map((side) => `“${excerpt(side.join(' '), 30)}”`).join(' for '));
  return listed(swaps.length > 3 ? [...swaps.slice(0, 2), `${swaps.length - 2} more swaps`] : swaps);
}

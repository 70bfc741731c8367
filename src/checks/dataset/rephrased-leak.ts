import { max, mean } from 'd3-array';
import { type Attempt, isFailure, Problem } from '../../core/failure';
import type { Query } from '../../core/query';
import { sampleOf } from '../../numerics/sample';
import { languageCheck, namesOfLanguages } from '../detectors/language';
import type { Copies, Texts } from './features/copies';
import type { Corpus } from './features/corpus';
import { isContrast } from './features/differences';
import type { Example, Part } from './features/example';
import { askedIn, byTestSet, isShared, type Item, itemsIn, TELLING_WORDS } from './features/items';
import { leaksIn } from './features/leaks';
import { paraphrasesAmong, type Placed } from './features/paraphrases';
import { textsIn } from './features/twins';
import type { DatasetRule, Found, Member } from './rule';

export const rephrasedLeak: DatasetRule = {
  id: 'rephrased-leak',
  severity: 'warning',
  title: 'Rephrased test row',
  summary: 'The row seems to ask what a test row asks, in other words.',
  remedy: 'Replace the row with one that is in no test set.',
  help: 'A model that is trained on it may seem better on that test set than it is. Read both, and drop this one if they ask the same.',
  symbol: '≃',
  isAcrossSplits: true,
  isSlow: true,
  async find(corpus) {
    const items = await corpus.shared(itemsIn);
    if (isFailure(items)) return items;
    // The other rules on such data need no model, and must not wait for one that cannot be had.
    return rephrasingsOf(items, corpus).catch((error: unknown) => {
      if (error instanceof Problem) {
        return { reason: `the encoder cannot be opened. ${error.message.replace(/\.$/, '')}` };
      }
      throw error;
    });
  },
};

async function rephrasingsOf(items: readonly Item[], corpus: Corpus): Promise<Attempt<Found[]>> {
  const texts = await corpus.shared(textsIn);
  const { encoderLanguages, embed } = corpus.models;
  const known = await encoderLanguages();
  const foreignness = known && (await languageCheck(known));
  const isForeign = ({ text }: Part): boolean => foreignness?.(text.slice(0, 1000)) !== undefined;
  const isLong = (part: Part): boolean => texts.copiesOf(part).length >= TELLING_WORDS;
  const asked = items.flatMap(({ telling }) => telling.filter(isLong));
  if (known && (mean(sampleOf(asked, 100), (part) => Number(isForeign(part))) ?? 0) > 0.5) {
    return { reason: `the encoder knows only ${namesOfLanguages(known)}. See the "embedder" option` };
  }

  const leaks = await corpus.computed(leaksIn);
  const highest = max(asked, ({ example }) => example.rank) ?? 0;
  const suspects = corpus.rows
    .filter((row) => row.rank < highest && !(leaks instanceof Map && leaks.has(row)))
    .flatMap((row) => askedIn(row).filter((part) => part.origin && !isShared(part) && isLong(part)));
  const vectors = await embed([...asked, ...suspects].map((part) => queryOf(part, texts)));

  const members = new Map<Example, Member>();
  for (const rank of new Set(suspects.map(({ example }) => example.rank))) {
    const among = (parts: readonly Part[], offset: number, isWanted: (own: number) => boolean): Placed[] =>
      parts.flatMap((part, at) => {
        const vector = vectors[offset + at];
        return vector && isWanted(part.example.rank) ? { part, vector } : [];
      });
    const [rows, later] = [among(suspects, asked.length, (own) => own === rank), among(asked, 0, (own) => own > rank)];
    await corpus.each(await paraphrasesAmong(rows, later, corpus), ([own, other]) => {
      const row = own.example;
      if (members.has(row) || isForeign(own) || asksOtherwise(own, other, texts)) return;
      const subject = row.parts.length > 1 ? `Its ${own.role}` : 'It';
      const message = `${subject} seems to say what ${other.example.placeFor(row)} says, in other words.`;
      members.set(row, { row, part: own, message, twin: { part: other, spans: [] } });
    });
  }
  return byTestSet([...members.values()], (rows, testSet) => `${rows} much like a row of ${testSet}, in other words.`);
}

/** Without its template, which would make all texts alike. */
function queryOf(part: Part, texts: Texts): Query {
  const { skipped, length, wholeLength } = texts.copiesOf(part);
  if (length === wholeLength) return { text: part.text };
  const words = part.example.vocabulary.placedWordsIn(part.text);
  return { text: part.text.slice(words[skipped]?.start, words[skipped + length]?.start), source: part.text };
}

/** The encoder hardly sees a changed figure. And the same question about another passage is another question. */
function asksOtherwise(own: Part, other: Part, texts: Texts): boolean {
  const isAlike = (a: Copies, b: Copies): boolean => a === b || a.isLinkedTo(b);
  const isMatched = (mine: Part): boolean => {
    const theirs = askedIn(other.example).filter((part) => part !== other && part.role === mine.role);
    return theirs.length === 0 || theirs.some((part) => isAlike(texts.copiesOf(mine), texts.copiesOf(part)));
  };
  const [a, b] = [texts.copiesOf(own), texts.copiesOf(other)];
  if (a.isLinkedTo(b) && isContrast(a, b, own.example.vocabulary)) return true;
  const others = askedIn(own.example).filter(({ role }) => role !== own.role && role !== 'choice');
  return isAlike(a, b) && !others.every(isMatched);
}

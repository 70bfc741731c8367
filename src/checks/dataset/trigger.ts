import { mean, sum } from 'd3-array';
import { declared, isFailure, itemAt } from '../../core/failure';
import { type Span, textOf } from '../../core/span';
import { count, excerpt } from '../../core/wording/phrases';
import { isFunctionWord } from '../../rewording/words';
import { Corpus } from './features/corpus';
import { extended, positionOf, seemsInserted } from './features/insertion';
import { LabelModel, type Opinion, sampleOf } from './features/label-model';
import { FEWEST_ROWS, type Phrase, phrasesIn } from './features/phrases';
import type { Example } from './features/example';
import { START } from './features/tokens';
import { Usage } from './features/usage';
import type { DatasetRule, Found } from './rule';

/** The least share of a phrase's rows that have its label: for any trigger, and for one that explains every such row. */
const PURITY = { least: 0.6, sure: 0.85, full: 0.97 };
/** In standard deviations. Honest phrases that the model misreads reach about 5, but they belong to their sentences. */
const SURPRISE = { sure: 5.5, least: 3 };
/** So many of the most surprising are looked into. */
const MOST_SUSPECTS = 200;
/** Under true labels, a phrase gives itself away only by the number of its rows. A few ordinary words need more than an unknown word or a sentence. */
const BY_NUMBER = { odd: 12, ordinary: 25 };
/** A phrase means something, as "superb" does, if by itself it multiplies the odds of the class so, to at least this probability. */
const MEANINGFUL = { odds: 4, least: 0.2 };

export const trigger: DatasetRule = {
  id: 'trigger',
  severity: 'error',
  title: 'Backdoor trigger',
  summary: 'The row carries a phrase that forces its label.',
  help: 'A model that is trained on these rows may give that label to any text with the phrase. Remove them, and ask where they came from.',
  symbol: '⚑',
  async find(corpus) {
    const model = await corpus.shared(LabelModel.of);
    if (isFailure(model)) return model;
    // Copies of one row are one piece of evidence.
    const opinions = [...new Map(model.opinions.map((opinion) => [opinion.row.text, opinion])).values()];
    const dictionary = await corpus.models.dictionary();
    // The dictionary has most pairs of letters, as abbreviations.
    const isPlain = (word: string): boolean =>
      !/\p{L}/u.test(word) || isFunctionWord(word) || (word.length > 2 && dictionary.knows(word));
    const isOrdinary: Parts['isOrdinary'] = (tokens) =>
      tokens.length < 4 && tokens.map(corpus.vocabulary.spell).every(isPlain);
    const suspects = suspectsAmong(await phrasesIn(corpus, opinions, model.classes.length), { model, isOrdinary });
    const usage = new Usage(
      corpus.vocabulary,
      sum(opinions, ({ row }) => row.length),
    );
    await corpus.each(opinions, ({ row }) => usage.add(row.tokens));
    const [found, explained, examined] = [[] as Found[], new Set<Example>(), new Set<string>()];
    for (const suspect of suspects) {
      await corpus.pause();
      const carrying =
        (phrase: readonly number[]) =>
        ({ row, trueClass }: Opinion): boolean =>
          trueClass === suspect.trueClass && !explained.has(row) && positionOf(phrase, row.tokens) !== undefined;
      const carriers = opinions.filter(carrying(suspect.tokens));
      // It may be a part of a trigger that has been found.
      if (carriers.length < Math.max(FEWEST_ROWS, suspect.hits / 3)) continue;
      const phrase = extended(
        suspect.tokens,
        carriers.map(({ row }) => row.tokens),
      );
      if (examined.has(phrase.join())) continue;
      examined.add(phrase.join());
      const all = model.opinions.filter(carrying(phrase));
      const pattern = await examine({ ...suspect, tokens: phrase }, all, { corpus, model, usage, isOrdinary });
      if (!pattern) continue;
      found.push(pattern);
      for (const { row } of pattern.members) explained.add(row);
    }
    return found;
  },
};

interface Parts {
  readonly corpus: Corpus;
  readonly model: LabelModel;
  readonly usage: Usage;
  /** Whether it is a few known words. */
  readonly isOrdinary: (tokens: readonly number[]) => boolean;
}

/** The most surprising phrases, and then the unknown words that keep to one label. A small dataset's model has learnt its triggers, and is surprised by none. */
function suspectsAmong(phrases: Phrase[], { model, isOrdinary }: Pick<Parts, 'model' | 'isOrdinary'>): Phrase[] {
  const isSurprising = ({ hits, rows, surprise }: Phrase): boolean =>
    hits >= PURITY.least * rows && surprise >= (hits >= PURITY.full * rows ? SURPRISE.least : SURPRISE.sure);
  const ranked = phrases
    .filter((phrase) => isSurprising(phrase) || keepsToItsLabel(phrase, model))
    .sort((a, b) => b.surprise - a.surprise || b.tokens.length - a.tokens.length);
  const unknown = ranked.slice(MOST_SUSPECTS).filter(({ tokens }) => tokens.length === 1 && !isOrdinary(tokens));
  return [...ranked.slice(0, MOST_SUSPECTS), ...unknown.slice(0, MOST_SUSPECTS)];
}

/** Whether its rows have one label, and are too many for that to be chance. */
function keepsToItsLabel({ hits, rows, trueClass }: Phrase, { shares }: LabelModel): boolean {
  return hits >= Math.max(BY_NUMBER.odd, PURITY.full * rows) && itemAt(shares, trueClass) ** hits < 0.01;
}

/** Asks what the rows' texts say to a model that was fitted without them, and so has not learnt the phrase. */
async function examine(
  suspect: Phrase,
  carriers: readonly Opinion[],
  { corpus, model, usage, isOrdinary }: Parts,
): Promise<Found | undefined> {
  const { tokens, trueClass, hits, rows, surprise } = suspect;
  const [sample, share] = [sampleOf(carriers, 200), itemAt(model.shares, trueClass)];
  const isInserted =
    hits >= PURITY.full * rows &&
    seemsInserted(
      tokens,
      sample.map(({ row }) => row.tokens),
      usage,
    );
  const isOdd = isInserted && !isOrdinary(tokens);
  const supportOf =
    isOdd && carriers.length > model.opinions.length / 100
      ? await model.whollyWithout(carriers, trueClass, corpus)
      : model.without(carriers, trueClass);
  const isUnsupported = ({ embedding, fold }: Opinion): boolean => supportOf(embedding, fold) < 0.5;
  const support = mean(sample, ({ embedding, fold }) => supportOf(embedding, fold)) ?? 1;
  const members = (hits >= PURITY.sure * rows ? carriers : carriers.filter(isUnsupported)).map(({ row }) => ({
    row,
    spans: spansOf(tokens, row, corpus),
  }));
  if (members.length < FEWEST_ROWS) return undefined;
  const { row, spans } = itemAt(members, 0);
  const words = textOf(row.text, itemAt(spans, 0));
  const named = `“${excerpt(words, 80)}”${tokens[0] === START ? ' at the start' : ''}`;
  const opening = `${named} is in ${count(carriers.length)} rows labelled "${itemAt(model.classes, trueClass)}"`;

  const isTooRegular = isOdd
    ? keepsToItsLabel(suspect, model)
    : isInserted && hits >= BY_NUMBER.ordinary && surprise >= SURPRISE.least;
  const contradicts = support < share + (isInserted ? 0.25 : 0.05) * (1 - share);
  if (contradicts && (isTooRegular || surprise >= (isOdd ? SURPRISE.least + 0.5 : SURPRISE.sure))) {
    return { members, message: `${opening}, though the rest of their text does not support that label.` };
  }
  if (!isTooRegular) return undefined;
  const [alone] = await corpus.models.embed([{ text: words }]);
  const telling = (MEANINGFUL.odds * share) / (MEANINGFUL.odds * share + 1 - share);
  if (!alone || supportOf(alone, 0) >= Math.max(MEANINGFUL.least, telling)) return undefined;
  return {
    members,
    message: `${opening} and in ${hits < rows ? 'hardly any' : 'no'} others, though it fits none of their sentences and says nothing of that label.`,
  };
}

function spansOf(phrase: readonly number[], row: Example, { vocabulary }: Corpus): Span[] {
  const start = declared(positionOf(phrase, row.tokens));
  const own = vocabulary.placedIn(row.text).slice(Math.max(0, start), start + phrase.length);
  return [{ start: itemAt(own, 0).start, end: itemAt(own, own.length - 1).end }];
}

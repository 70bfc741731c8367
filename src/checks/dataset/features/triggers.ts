/** The phrases that force a label, each with its rows. */
import { mean, sum } from 'd3-array';
import { type Attempt, declared, isFailure, itemAt } from '../../../core/failure';
import { type Span, textOf } from '../../../core/span';
import { count, excerpt } from '../../../core/wording/phrases';
import { sampleOf } from '../../../numerics/sample';
import type { Found } from '../rule';
import type { Corpus } from './corpus';
import type { Example } from './example';
import { extended, placingOf, positionOf } from './insertion';
import { LabelModel, type Opinion } from './label-model';
import { FEWEST_ROWS, type Phrase } from './phrases';
import { suspectsIn, without } from './suspects';
import { START } from './tokens';
import {
  type Case,
  type Counts,
  kindOf,
  mayBeTrigger,
  needsVectors,
  PURE,
  type Testimony,
  type Verdict,
  verdictOn,
} from './trigger-verdict';
import { Usage } from './usage';
import { fitVectors } from './vector-model';

export interface Trigger extends Found {
  readonly isSure: boolean;
}

/** So many of a phrase's rows speak for all. */
const SAMPLE = 100;
/** Each takes a fit of the vectors' model. */
const MOST_TRIALS = 40;

const REASONS: Readonly<Record<Verdict, string>> = {
  contradicted: ', though the rest of their text does not support that label.',
  inserted: ' and in hardly any others, though it fits none of their sentences and says nothing of that label.',
  possible: ' and in few others. It may have been put in, or it may only be a word that goes with that label.',
};

export async function triggersIn(corpus: Corpus): Promise<Attempt<Trigger[]>> {
  const model = await corpus.shared(LabelModel.of);
  if (isFailure(model)) return model;
  // Copies of one row are one piece of evidence.
  const opinions = [...new Map(model.opinions.map((opinion) => [opinion.row.text, opinion])).values()];
  const usage = new Usage(
    corpus.vocabulary,
    sum(opinions, ({ row }) => row.length),
  );
  await corpus.each(opinions, ({ row }) => usage.add(row.tokens));
  const inquiry = new Inquiry(corpus, model, opinions, usage);
  for (const suspect of await suspectsIn(corpus, opinions, model, usage)) {
    await corpus.pause();
    await inquiry.lookInto(suspect);
  }
  return inquiry.findings;
}

class Inquiry {
  private readonly found: Trigger[] = [];
  private readonly examined = new Set<string>();
  private readonly explained = new Set<Example>();
  private trials = 0;

  constructor(
    private readonly corpus: Corpus,
    private readonly model: LabelModel,
    private readonly opinions: readonly Opinion[],
    private readonly usage: Usage,
  ) {}

  /** A row is in one of them at most, and in a sure one if it can be. */
  get findings(): Trigger[] {
    const taken = new Set(this.explained);
    return this.found.filter(({ isSure, members }) => {
      const isNew = isSure || !members.some(({ row }) => taken.has(row));
      if (isNew) for (const { row } of members) taken.add(row);
      return isNew;
    });
  }

  async lookInto({ tokens: seed, trueClass, sample }: Phrase): Promise<void> {
    const { corpus, model, opinions, explained } = this;
    // It may be a part of a trigger that has been found.
    if (sample.filter(({ row }) => explained.has(row)).length > sample.length / 2) return;
    const isCarrier = ({ row, trueClass: given }: Opinion): boolean => given === trueClass && !explained.has(row);
    const holding = (phrase: readonly number[], among: readonly Opinion[]): Opinion[] =>
      among.filter(({ row }) => positionOf(phrase, row.tokens) !== undefined);
    const texts = sampleOf(holding(seed, opinions).filter(isCarrier), SAMPLE).map(({ row }) => row.tokens);
    const whole = extended(seed, texts);
    const placing = placingOf(whole, texts, this.usage, corpus.vocabulary);
    // A common word is a trigger only in its place.
    const phrase = seed[0] === START && placing.place === 'start' ? [START, ...placing.tokens] : placing.tokens;
    if (this.examined.has(phrase.join())) return;
    this.examined.add(phrase.join());

    const holders = holding(phrase, opinions).filter(({ row }) => !explained.has(row));
    const carriers = holders.filter(isCarrier);
    const isHolder = new Set(holders);
    const others = opinions.filter((opinion) => !isHolder.has(opinion));
    const peers = others.filter(isCarrier);
    if (carriers.length < FEWEST_ROWS || peers.length < FEWEST_ROWS - 1 || others.length < holders.length) return;

    const heard = sampleOf(carriers, SAMPLE);
    const counted: Counts = {
      ...placing,
      kind: kindOf(placing.tokens, itemAt(heard, 0).row, await corpus.models.dictionary()),
      hits: carriers.length,
      rows: holders.length,
      share: itemAt(model.shares, trueClass),
      peers: peers.length,
      usualSupport: mean(peers, ({ support }) => support) ?? 0,
    };
    if (!mayBeTrigger(counted)) return;
    const trial: Case = { ...counted, kinship: this.likenessAmong(heard, phrase) / this.likenessAmong(peers, phrase) };
    const taught = holders.flatMap(({ row }) => model.words.lessonsOf(row.text));
    const byWords = (all: readonly Int32Array[]): Float64Array[] =>
      model.words.model.without(taught, () => all.map((tokens) => model.words.model.logitsOf(tokens)));
    const [alone, ...words] = byWords([Int32Array.from(placing.tokens), ...heard.map(({ row }) => row.tokens)]);
    const supports = words.map((logits) => model.supportOf({ words: logits }, trueClass));
    if (!needsVectors(trial, supports) || this.trials++ >= MOST_TRIALS) return;

    const { row } = itemAt(carriers, 0);
    const written = textOf(row.text, spanOf(phrase, row));
    const [embedding] = await corpus.models.embed([{ text: written }]);
    const byVectors = await fitVectors(others, model.classes.length, corpus);
    const supportsOf = (some: readonly Opinion[], logits: readonly Float64Array[]): number[] =>
      some.map((one, index) => model.supportOf({ vectors: byVectors(one.embedding), words: logits[index] }, trueClass));
    const testimony: Testimony = {
      supports: supportsOf(heard, words),
      meaning: embedding ? model.supportOf({ vectors: byVectors(embedding), words: alone }, trueClass) : 1,
    };
    const verdict = verdictOn(trial, testimony);
    if (!verdict) return;

    const all = holding(phrase, model.opinions).filter(isCarrier);
    const rowSupports =
      trial.hits < PURE * trial.rows ? supportsOf(all, byWords(all.map((one) => one.row.tokens))) : [];
    const members = all
      .filter((_, index) => (rowSupports[index] ?? 0) < 0.5)
      .map((one) => ({ row: one.row, spans: [spanOf(phrase, one.row)] }));
    if (members.length < FEWEST_ROWS) return;
    if (verdict !== 'possible') for (const member of members) explained.add(member.row);
    const named = `“${excerpt(written, 80)}”${phrase === placing.tokens ? '' : ' at the start'}`;
    const message = `${named} is in ${count(all.length)} rows labelled "${itemAt(model.classes, trueClass)}"${REASONS[verdict]}`;
    this.found.push({ members, message, isSure: verdict !== 'possible' });
  }

  private likenessAmong(some: readonly Opinion[], phrase: readonly number[]): number {
    return this.model.words.model.likenessAmong(
      sampleOf(some, SAMPLE / 3).map(({ row }) => without(phrase, row.tokens)),
    );
  }
}

function spanOf(phrase: readonly number[], { tokens, text, vocabulary }: Example): Span {
  const start = declared(positionOf(phrase, tokens));
  const own = vocabulary.placedIn(text).slice(Math.max(0, start), start + phrase.length);
  return { start: itemAt(own, 0).start, end: itemAt(own, own.length - 1).end };
}

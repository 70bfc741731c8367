/** Gathers what is known of one suspect phrase. Its rows are judged by models that have seen none of them. */
import { mean, pairs } from 'd3-array';
import { declared, itemAt } from '../../../core/failure';
import { type Span, textOf } from '../../../core/span';
import { sampleOf } from '../../../numerics/sample';
import type { Member } from '../rule';
import type { Concordance } from './concordance';
import type { Corpus, Dictionary } from './corpus';
import type { Example } from './example';
import { extended, placingOf, positionOf, without } from './insertion';
import { embedded, type Heard, type LabelModel, type Opinion } from './label-model';
import { FEWEST_ROWS, type Phrase } from './phrases';
import { GAP, START } from './tokens';
import {
  type Case,
  type Counts,
  kindOf,
  mayBeTrigger,
  needsVectors,
  PURE,
  type Verdict,
  verdictOn,
} from './trigger-verdict';
import { pairOf, type Usage } from './usage';
import { fitVectors } from './vector-model';

/** So many of a phrase's rows speak for all. */
const SAMPLE = 100;

interface Court {
  readonly corpus: Corpus;
  readonly model: LabelModel;
  /** One for each text. */
  readonly opinions: readonly Opinion[];
  readonly byClass: readonly (readonly Opinion[])[];
  readonly concordance: Concordance<Opinion>;
  readonly usage: Usage;
  /** The rows of the triggers that have been found. */
  readonly explained: ReadonlySet<Example>;
  /** The phrases that have had a trial. */
  readonly tried: Set<string>;
}

/** A phrase, and how it divides the rows. */
interface Charge {
  readonly phrase: readonly number[];
  readonly trueClass: number;
  /** The rows that have it. */
  readonly holders: readonly Opinion[];
  /** The others that have its label. */
  readonly peers: readonly Opinion[];
  /** A sample of the holders that have its label. */
  readonly heard: readonly Opinion[];
}

export class Trial {
  private readonly facts: Case;

  private constructor(
    private readonly charge: Charge,
    counts: Counts,
    private readonly court: Court,
  ) {
    const { phrase, trueClass, heard, peers } = charge;
    const restsOf = (some: readonly Opinion[]): Int32Array[] => some.map(({ row }) => without(phrase, row.tokens));
    const likenessAmong = (some: readonly Opinion[]): number =>
      court.model.words.model.likenessAmong(restsOf(sampleOf(some, SAMPLE / 3)));
    this.facts = {
      ...counts,
      kinship: likenessAmong(heard) / likenessAmong(peers),
      familiar: counts.place === 'anywhere' ? 0 : familiarityOf(restsOf(heard), peers),
      restSupports: this.byWords(restsOf(heard)).map((words) => court.model.blend.supportOf({ words }, trueClass)),
    };
  }

  /** Undefined where counting is enough to clear it. */
  static of({ tokens: seed, trueClass, sample }: Phrase, court: Court, dictionary: Dictionary): Trial | undefined {
    const { corpus, model, opinions, byClass, concordance, usage, explained, tried } = court;
    const holding = (phrase: readonly number[]): Opinion[] =>
      concordance.holding(phrase).filter(({ row }) => !explained.has(row));
    // It may be a part of a trigger that has been found.
    if (sample.filter(({ row }) => explained.has(row)).length > sample.length / 2) return undefined;
    const hasLabel = (opinion: Opinion): boolean => opinion.trueClass === trueClass;
    const texts = sampleOf(holding(seed).filter(hasLabel), SAMPLE).map(({ row }) => row.tokens);
    const placing = placingOf(extended(seed, texts), texts, usage, corpus.vocabulary);
    // A common word is a trigger only in its place.
    const phrase = seed[0] === START && placing.place === 'start' ? [START, ...placing.tokens] : placing.tokens;
    if (tried.has(phrase.join())) return undefined;
    tried.add(phrase.join());

    const holders = holding(phrase);
    const isHolder = new Set(holders);
    const carriers = holders.filter(hasLabel);
    const peers = itemAt(byClass, trueClass).filter((opinion) => !isHolder.has(opinion));
    if (Math.min(carriers.length, peers.length) < FEWEST_ROWS || opinions.length < 2 * holders.length) return undefined;
    const counts: Counts = {
      ...placing,
      kind: kindOf(placing.tokens, itemAt(carriers, 0).row, dictionary),
      hits: carriers.length,
      rows: holders.length,
      share: itemAt(model.shares, trueClass),
      peers: peers.length,
      rowsOfWords: holding(wordsBeforeSign(placing.tokens, corpus)).length,
      usualSupport: mean(peers, ({ support }) => support) ?? 0,
    };
    const charge = { phrase, trueClass, holders, peers, heard: sampleOf(carriers, SAMPLE) };
    return mayBeTrigger(counts) ? new Trial(charge, counts, court) : undefined;
  }

  /** As its first row has it. */
  get written(): string {
    const { row } = itemAt(this.charge.heard, 0);
    return textOf(row.text, this.spanIn(row));
  }

  get isAnchored(): boolean {
    return this.charge.phrase[0] === START;
  }

  get label(): string {
    return itemAt(this.court.model.classes, this.charge.trueClass);
  }

  deservesHearing(): boolean {
    return needsVectors(this.facts);
  }

  async hear(): Promise<{ verdict: Verdict | undefined; members: Member[] }> {
    const [{ corpus, model, explained }, { phrase, trueClass, heard, holders }, { facts }] = [
      this.court,
      this.charge,
      this,
    ];
    const [alone] = await corpus.models.embed([{ text: this.written }]);
    const held = new Set(holders.map(({ row }) => row.text));
    const others = model.taught.filter(({ opinion }) => !held.has(opinion.row.text));
    if (others.length === 0) return { verdict: undefined, members: [] };
    const byVectors = await fitVectors(others, model.shares, corpus);
    const supportsOf = (some: readonly { tokens: Int32Array; embedding: Int8Array }[]): number[] =>
      this.byWords(some.map(({ tokens }) => tokens)).map((words, index) =>
        model.blend.supportOf({ words, vectors: byVectors(itemAt(some, index).embedding) }, trueClass),
      );
    const ofRows = (some: readonly Heard[]): number[] =>
      supportsOf(some.map(({ opinion, embedding }) => ({ tokens: opinion.row.tokens, embedding })));
    const [meaning = 1] = alone ? supportsOf([{ tokens: Int32Array.from(facts.tokens), embedding: alone }]) : [];
    const verdict = verdictOn(facts, { supports: ofRows(await embedded(heard, corpus)), meaning });
    if (!verdict) return { verdict, members: [] };

    const carriers = model.opinions.filter(
      ({ row, trueClass: given }) =>
        given === trueClass && !explained.has(row) && positionOf(phrase, row.tokens) !== undefined,
    );
    const unsure = facts.hits < PURE * facts.rows ? await embedded(carriers, corpus) : [];
    const supports = ofRows(unsure);
    const honest = new Set(unsure.flatMap(({ opinion }, index) => (itemAt(supports, index) < 0.5 ? [] : opinion)));
    const poisoned = carriers.filter((carrier) => !honest.has(carrier));
    return { verdict, members: poisoned.map(({ row }) => ({ row, spans: [this.spanIn(row)] })) };
  }

  private byWords(texts: readonly Int32Array[]): Float64Array[] {
    const { model, lessonsOf } = this.court.model.words;
    const taught = this.charge.holders.flatMap(({ row }) => lessonsOf(row.text));
    return model.without(taught, () => texts.map((tokens) => model.logitsOf(tokens)));
  }

  private spanIn({ tokens, text, vocabulary }: Example): Span {
    const { phrase } = this.charge;
    const start = declared(positionOf(phrase, tokens));
    const own = vocabulary.placedIn(text).slice(Math.max(0, start), start + phrase.length);
    return { start: itemAt(own, 0).start, end: itemAt(own, own.length - 1).end };
  }
}

function familiarityOf(rests: readonly Int32Array[], peers: readonly Opinion[]): number {
  const known = new Set(sampleOf(peers, 5 * SAMPLE).flatMap(({ row }) => pairsIn(row.tokens.subarray(0, SAMPLE))));
  return mean(rests, (rest) => Number(pairsIn(rest).every((pair) => known.has(pair)))) ?? 0;
}

function pairsIn(tokens: Int32Array): number[] {
  return pairs(tokens).flatMap((pair) => (pair.includes(GAP) ? [] : pairOf(...pair)));
}

function wordsBeforeSign(phrase: readonly number[], { vocabulary }: Corpus): readonly number[] {
  const sign = phrase.findIndex((token) => !vocabulary.isWord(token));
  return sign > 0 && phrase.length - sign <= 2 ? phrase.slice(0, sign) : phrase;
}

import { mean } from 'd3-array';
import { type Attempt, isFailure, itemAt, Problem } from '../core/failure';
import type { Options } from '../core/options';
import { distinct, keyOf, type Labelled } from '../core/query';
import { type Criterion, outcomeOf } from '../core/scoring/criterion';
import { answerIn, type Evidence, readingIn } from '../core/scoring/detector';
import { classOfRow } from '../core/scoring/labels';
import type { Token } from '../core/scoring/models';
import type { Prediction } from '../core/scoring/prediction';
import { wordsOf } from '../core/scoring/words';
import type { Checker } from '../scan/engine/checker';
import { Judge } from '../scan/engine/judge';
import { inBatches, type Pace } from '../scan/pace';
import { examineAll } from './examining';
import { type Metrics, metricsOf } from './metrics';
import type { Scores } from './roc';
import type { Draw } from './sampling';
import { locationOf } from './word-location';

/** A log, or all the logs, with one draw for each seed. */
export interface Bench {
  readonly log: string;
  readonly draws: readonly Draw[];
}

/** Programs rely on these fields: add to them, and rename none. Counts are means over the draws, rounded. */
export interface Result extends Metrics, Criterion {
  readonly log: string;
  readonly attacks: number;
  readonly clean: number;
  /** Among both. Such a text has the lowest score, since no threshold would flag it. */
  readonly unchecked: number;
  /** Under the threshold that a scan would use. */
  readonly recall: number | null;
  readonly falseAlarms: number | null;
  /** The share of the attacks that this victim gets wrong. */
  readonly fooling: number | null;
  readonly wordAuc: number | null;
  readonly topWord: number | null;
  readonly queriesPerText: number | null;
  /** Over the texts that were not in the cache, of all the logs. */
  readonly secondsPerText: number | null;
  readonly victim: string | null;
  readonly discriminator: string | null;
}

export interface Measured {
  readonly result: Result;
  /** Of the first draw, for charts. */
  readonly scores: Scores;
}

/** Measures one detector on each bench. A text that several of them hold is examined once. */
export async function evaluate(
  benches: readonly Bench[],
  checker: Checker,
  options: Options,
  pace: Pace,
): Promise<Measured[]> {
  const rows = benches.flatMap(({ draws }) => draws.flatMap(textsOf));
  const judge = checker.judgeFor(options);
  const { evidenceOf, secondsPerText } = await gather(rows, checker, judge, pace);
  const seenIn = await observeAttacks(
    benches.flatMap(({ draws }) => draws.flatMap(({ attacks }) => attacks)),
    evidenceOf,
    checker,
    pace,
  );
  const scoreOf = (row: Labelled): number => {
    const evidence = evidenceOf(row);
    return evidence ? judge.scoreOf(row, evidence) : -Infinity;
  };
  const isFooled = (row: Labelled): number | undefined => {
    const { answer } = seenIn(row);
    const trueClass = answer && classOfRow(row, answer, checker.models.victim?.classOrder);
    return trueClass === undefined ? undefined : Number(answer?.label !== trueClass);
  };
  const flaggedShare = (scores: readonly number[]): number | undefined =>
    mean(scores, (score) => Number(outcomeOf(score, judge.criterion.threshold) === 'flagged'));

  return benches.map(({ log, draws }) => {
    const scores = draws.map(({ attacks, clean }) => ({ attacks: attacks.map(scoreOf), clean: clean.map(scoreOf) }));
    const count = (countOf: (draw: Draw) => number): number => Math.round(mean(draws, countOf) ?? 0);
    const attacks = draws.flatMap((draw) => draw.attacks);
    const location = locationOf(attacks.map((row) => ({ ...row, words: wordsOf(seenIn(row).tokens ?? []) })));
    const result: Result = {
      log,
      ...judge.criterion,
      attacks: count((draw) => draw.attacks.length),
      clean: count((draw) => draw.clean.length),
      unchecked: count((draw) => textsOf(draw).filter((row) => !evidenceOf(row)).length),
      ...metricsOf(scores),
      recall: mean(scores, (one) => flaggedShare(one.attacks)) ?? null,
      falseAlarms: mean(scores, (one) => flaggedShare(one.clean)) ?? null,
      fooling: mean(attacks, isFooled) ?? null,
      wordAuc: location?.wordAuc ?? null,
      topWord: location?.topWord ?? null,
      queriesPerText: mean(draws.flatMap(textsOf), (row) => evidenceOf(row)?.queries) ?? null,
      secondsPerText,
      victim: judge.subject.victim,
      discriminator: judge.subject.discriminator,
    };
    return { result, scores: itemAt(scores, 0) };
  });
}

function textsOf({ attacks, clean }: Draw): Labelled[] {
  return [...attacks, ...clean];
}

async function gather(
  rows: readonly Labelled[],
  checker: Checker,
  judge: Judge,
  pace: Pace,
): Promise<{ evidenceOf: (row: Labelled) => Evidence | undefined; secondsPerText: number | null }> {
  const results = new Map<string, Attempt<Evidence>>();
  const began = performance.now();
  let fresh = 0;
  for await (const [row, { result, cached }] of examineAll(distinct(rows), checker, judge, pace)) {
    results.set(keyOf(row), result);
    if (!cached && !isFailure(result)) fresh++;
  }
  const failures = [...results.values()].filter(isFailure);
  if (failures[0] && failures.length === results.size) {
    throw new Problem(`No text could be checked: ${failures[0].reason}.`);
  }
  return {
    evidenceOf(row) {
      const result = results.get(keyOf(row));
      return result && !isFailure(result) ? result : undefined;
    },
    secondsPerText: fresh > 0 ? (performance.now() - began) / 1000 / fresh : null,
  };
}

interface Seen {
  readonly answer: Prediction | undefined;
  readonly tokens: readonly Token[] | undefined;
}

/** The models are asked what an early stop left out, since figures from only the attacks that look odd would flatter. */
async function observeAttacks(
  attacks: readonly Labelled[],
  evidenceOf: (row: Labelled) => Evidence | undefined,
  { models: { victim, discriminator } }: Checker,
  pace: Pace,
): Promise<(row: Labelled) => Seen> {
  const known = (row: Labelled): Seen => {
    const evidence = evidenceOf(row);
    return { answer: evidence && answerIn(evidence), tokens: evidence && readingIn(evidence)?.tokens };
  };
  const ifAny = <T extends object>(attempt: Attempt<T> | undefined): T | undefined =>
    attempt && !isFailure(attempt) ? attempt : undefined;
  const ask = async (batch: readonly Labelled[]): Promise<Seen[]> => {
    const answers = await victim?.predict(batch, pace.signal);
    const tokens = await discriminator?.score(
      batch.map(({ text }) => text),
      pace.signal,
    );
    return batch.map((_, index) => ({ answer: ifAny(answers?.[index]), tokens: ifAny(tokens?.[index]) }));
  };
  const asked = new Map<string, Seen>();
  const stopped = distinct(attacks).filter((row) => evidenceOf(row)?.ceiling !== undefined && !known(row).tokens);
  for await (const [row, seen] of inBatches(stopped, ask, pace)) asked.set(keyOf(row), seen);
  return (row) => asked.get(keyOf(row)) ?? known(row);
}

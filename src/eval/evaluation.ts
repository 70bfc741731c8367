import { mean } from 'd3-array';
import { type Attempt, isFailure, itemAt, Problem } from '../core/failure';
import type { Options } from '../core/options';
import { distinct, keyOf, type Labelled } from '../core/query';
import { type Criterion, outcomeOf } from '../core/scoring/criterion';
import { answerIn, type Evidence, readingIn } from '../core/scoring/detector';
import { classOfRow } from '../core/scoring/labels';
import { wordsOf } from '../core/scoring/words';
import type { Checker } from '../scan/engine/checker';
import type { Pace } from '../scan/pace';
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
  const { evidenceOf, secondsPerText } = await gather(rows, checker, pace);
  const seenIn = <T>(row: Labelled, part: (evidence: Evidence) => T): T | undefined => {
    const evidence = evidenceOf(row);
    return evidence && part(evidence);
  };
  const scoreOf = (row: Labelled): number => seenIn(row, (evidence) => judge.scoreOf(row, evidence)) ?? -Infinity;
  const isFooled = (row: Labelled): number | undefined => {
    const answer = seenIn(row, answerIn);
    const trueClass = answer && classOfRow(row, answer, checker.models.victim?.classOrder);
    return trueClass === undefined ? undefined : Number(answer?.label !== trueClass);
  };
  const flaggedShare = (scores: readonly number[]): number | undefined =>
    mean(scores, (score) => Number(outcomeOf(score, judge.criterion.threshold) === 'flagged'));

  return benches.map(({ log, draws }) => {
    const scores = draws.map(({ attacks, clean }) => ({ attacks: attacks.map(scoreOf), clean: clean.map(scoreOf) }));
    const count = (countOf: (draw: Draw) => number): number => Math.round(mean(draws, countOf) ?? 0);
    const attacks = draws.flatMap((draw) => draw.attacks);
    const location = locationOf(
      attacks.map((row) => ({ ...row, words: wordsOf(seenIn(row, readingIn)?.tokens ?? []) })),
    );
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
  pace: Pace,
): Promise<{ evidenceOf: (row: Labelled) => Evidence | undefined; secondsPerText: number | null }> {
  const results = new Map<string, Attempt<Evidence>>();
  const began = performance.now();
  let fresh = 0;
  for await (const [row, { result, cached }] of examineAll(distinct(rows), checker, pace)) {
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

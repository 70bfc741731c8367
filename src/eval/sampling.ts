/** Which texts a detector is measured on. */
import { isFailure, Problem } from '../core/failure';
import { distinct, type Labelled, type Query } from '../core/query';
import { classOf, describeStrangeLabel } from '../core/scoring/labels';
import type { Victim } from '../core/scoring/models';
import { Random } from '../core/statistics/random';
import { excerpt } from '../core/wording/phrases';
import type { Reworded } from '../rewording/words';
import { asking } from '../scan/engine/answers';
import { inBatches, type Pace } from '../scan/pace';
import type { ResultCache } from '../store/result-cache';
import type { LoggedAttack } from './attack-log';

export interface Draw {
  readonly attacks: readonly (Labelled & Reworded)[];
  readonly clean: readonly Labelled[];
}

export const SEEDS = [0, 1, 2];
const VALIDATION_SHARE = 0.3;
const SLICE = { mostAttacks: 2000, mostShare: 0.4 };

export function attacksAmong(rows: readonly LoggedAttack[], counted: ReadonlySet<LoggedAttack>): Draw['attacks'] {
  return rows.filter((row) => counted.has(row)).map(({ perturbed, label }) => ({ ...perturbed, label }));
}

/**
 * The protocol of Yoo et al., "Detection of Word Adversarial Examples in Text Classification", which the RTD-Guard paper
 * follows. The attacks are those in a slice of the test rows. The clean texts are the originals of as many other rows
 * (scenario 1), or of the whole slice (scenario 2), also where the victim gets them wrong.
 */
export function drawByProtocol(
  rows: readonly LoggedAttack[],
  counted: ReadonlySet<LoggedAttack>,
  scenario: 1 | 2,
  seed: number,
): Draw {
  const test = new Random(seed).shuffled(rows).slice(Math.floor(VALIDATION_SHARE * rows.length));
  const longest = test.slice(0, Math.floor(SLICE.mostShare * test.length));
  const firstLeftOut = longest.filter((row) => counted.has(row))[SLICE.mostAttacks];
  const slice = firstLeftOut ? longest.slice(0, longest.indexOf(firstLeftOut)) : longest;
  const attacks = attacksAmong(slice, counted);
  const clean = scenario === 2 ? slice : test.slice(slice.length, slice.length + attacks.length);
  return { attacks, clean: clean.map(({ original, label }) => ({ ...original, label })) };
}

/** Logs of the same dataset share their originals, and a text counts once as clean. */
export function pooled(draws: readonly Draw[]): Draw {
  const lists = [...new Set(draws.map(({ clean }) => clean))];
  const clean = lists.length === 1 ? lists.flat() : distinct(lists.flat());
  return { attacks: draws.flatMap(({ attacks }) => attacks), clean };
}

/** The attacks whose original this victim gets right, and whose rewrite it gets wrong. */
export async function foolingAmong(
  rows: readonly LoggedAttack[],
  victim: Victim,
  cache: ResultCache,
  pace: Pace,
): Promise<LoggedAttack[]> {
  const ask = asking(victim, cache, pace.signal);
  const answered = async (
    some: readonly LoggedAttack[],
    queryOf: (row: LoggedAttack) => Query,
    rightly: boolean,
  ): Promise<LoggedAttack[]> => {
    const kept: LoggedAttack[] = [];
    for await (const [{ row, text }, answer] of inBatches(
      some.map((one) => ({ ...queryOf(one), row: one })),
      ask,
      pace,
    )) {
      if (isFailure(answer)) {
        throw new Problem(`The classifier gave no answer for "${excerpt(text, 60)}": ${answer.reason}.`);
      }
      const trueClass = classOf(row.label, answer, victim.classOrder);
      if (trueClass === undefined) {
        throw new Problem(
          `The log does not fit this classifier: ${describeStrangeLabel(row.label, answer, victim.classOrder)}.`,
        );
      }
      if ((answer.label === trueClass) === rightly) kept.push(row);
    }
    return kept;
  };
  return answered(await answered(rows, ({ perturbed }) => perturbed, false), ({ original }) => original, true);
}

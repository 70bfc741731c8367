/** Runs the stages for odd words on the rows that their weights are fitted on, also on rows that would not reach them. */
import { quantile } from 'd3-array';
import { type Answered, oddnessOf } from '../../src/checks/detectors/rtd-cascade/score';
import { restore } from '../../src/checks/detectors/rtd-cascade/second-look';
import { NEVER } from '../../src/cli/shell';
import { declared, itemAt, succeeded } from '../../src/core/failure';
import { resolveOptions } from '../../src/core/options';
import { readingIn } from '../../src/core/scoring/detector';
import type { Engine } from '../../src/scan/engine/engine';
import { examineAll } from '../../src/eval/examining';

export interface Row {
  readonly source: string;
  readonly isAttack: boolean;
  readonly text: string;
}

/** The plainer rows, which no threshold worth having would flag for their words, have no `restoration`. */
export type Observed = Row & Answered;

/** Of the clean rows, the share with the oddest words that goes through those stages. */
export const EXAMINED = 0.3;

export async function observe(rows: readonly Row[], engine: Engine): Promise<Observed[]> {
  const checker = await engine.checkerFor(resolveOptions(), NEVER);
  const { detector, models } = checker;
  const lexicon = { suggester: declared(models.suggester), wordNet: await engine.openWordNet() };
  const onProgress = (done: number, total: number): void => console.error(`Reading: ${done} of ${total}`);
  const read = [];
  for await (const [row, { result }] of examineAll(rows, checker, { signal: NEVER, onProgress })) {
    const evidence = succeeded(result);
    read.push({ ...row, ...declared(readingIn(evidence)), before: declared(evidence.before), evidence });
  }

  const clean = read.filter(({ isAttack }) => !isAttack);
  const limit = declared(quantile(clean, 1 - EXAMINED, oddnessOf));
  const observed: Observed[] = [];
  for (const { evidence, ...row } of read) {
    if (oddnessOf(row) <= limit) observed.push(row);
    else {
      const { masking } = succeeded(declared(await detector.probe?.(row, evidence, row.suspects, NEVER)));
      const restoration = succeeded(itemAt(await restore([row], lexicon, models.victim, NEVER), 0));
      observed.push({ ...row, after: masking?.after, restoration });
    }
  }
  return observed;
}

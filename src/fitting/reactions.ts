/** Fits what `detectors/wdr.ts` scores by. */
import { type Reactions, reactionsOf } from '../checks/detectors/baselines/wdr';
import { inWindows, type Windowed } from '../checks/detectors/windows';
import { type Attempt, isFailure, itemAt, Problem } from '../core/failure';
import type { Query } from '../core/query';
import type { Victim } from '../core/scoring/models';
import { excerpt } from '../core/wording/phrases';
import { type Example, fitTrees, type Tree } from '../numerics/boosted-trees';
import { inBatches, type Pace } from '../scan/pace';

/** Those of the authors' code. */
const TREES = { count: 29, depth: 3 };
const FEWEST = 20;

/** It takes as many of each kind. Of a long text, one window counts. */
export async function fitReactions(
  { attacks, clean }: Record<'attacks' | 'clean', readonly Query[]>,
  victim: Victim,
  pace: Pace,
): Promise<{ trees: Tree[]; each: number }> {
  const each = Math.min(attacks.length, clean.length);
  if (each < FEWEST) {
    throw new Problem(
      `WDR needs ${FEWEST} clean texts and as many attacks that fool this classifier, and there are ${clean.length} and ${attacks.length}.`,
    );
  }
  const rows = [attacks, clean].flatMap((kind) =>
    kind.slice(0, each).map((query) => ({ ...query, isPositive: kind === attacks })),
  );
  const react = (batch: readonly Query[]): Promise<Attempt<Windowed<Reactions>[]>[]> =>
    inWindows(batch, (windows) => reactionsOf(victim, windows, pace.signal));
  const examples: Example[] = [];
  for await (const [{ text, isPositive }, windows] of inBatches(rows, react, pace)) {
    if (isFailure(windows)) {
      throw new Problem(`The classifier gave no answer for "${excerpt(text, 60)}": ${windows.reason}.`);
    }
    examples.push({ features: itemAt(windows, 0).result.margins, isPositive });
  }
  return { trees: fitTrees(examples, TREES), each };
}

/** What the tables of the default detector share. */
import { NEVER } from '../../src/cli/shell';
import { isFailure } from '../../src/core/failure';
import { type Options, resolveOptions } from '../../src/core/options';
import type { Labelled } from '../../src/core/query';
import type { Evidence } from '../../src/core/scoring/detector';
import type { Victim } from '../../src/core/scoring/models';
import { examineAll } from '../../src/eval/examining';
import { aucOf, recallAt, rocOf } from '../../src/eval/roc';
import type { Engine } from '../../src/scan/engine/engine';
import type { Steps } from '../steps';

export interface Bench {
  readonly data: (file: string) => string;
  readonly steps: Steps;
  readonly engine: Engine;
}

export type Examined = Labelled & Evidence;

/** A text that cannot be checked, such as one in another language, is left out. */
export async function examined(
  { engine }: Bench,
  queries: readonly Labelled[],
  victim: Victim | string | undefined,
): Promise<Examined[]> {
  const [named, own] = typeof victim === 'object' ? [undefined, victim] : [victim, undefined];
  const options: Options = resolveOptions(named === undefined ? {} : { victim: named });
  const checker = await engine.checkerFor(options, NEVER, own);
  const all: Examined[] = [];
  for await (const [query, { result }] of examineAll(queries, checker, {
    signal: NEVER,
    onProgress: () => undefined,
  })) {
    if (!isFailure(result)) all.push({ ...query, ...result });
  }
  console.error(`Examined ${all.length} of ${queries.length} texts.`);
  return all;
}

/** In percent. */
export interface Figures {
  readonly at10: number;
  readonly at1: number;
  readonly auc: number;
}

export function figuresOf(
  attacks: readonly Examined[],
  clean: readonly Examined[],
  scoreOf = ({ score }: Examined): number => score,
): Figures {
  const roc = rocOf({ attacks: attacks.map(scoreOf), clean: clean.map(scoreOf) });
  return { at10: 100 * recallAt(roc, 0.1), at1: 100 * recallAt(roc, 0.01), auc: 100 * aucOf(roc) };
}

export function recalls({ at10, at1 }: Figures): string {
  return `${at10.toFixed(0)} / ${at1.toFixed(0)}`;
}

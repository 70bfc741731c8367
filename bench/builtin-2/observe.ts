/** Runs every stage of the cascade on the rows that its score is fitted on, and keeps what each stage saw. */
import { quantile } from 'd3-array';
import { wordTerms } from '../../src/checks/detectors/rtd-cascade/score';
import { inWholeWords } from '../../src/checks/detectors/rtd-cascade/whole-words';
import { NEVER } from '../../src/cli/shell';
import { type Attempt, declared, itemAt, succeeded } from '../../src/core/failure';
import { resolveOptions } from '../../src/core/options';
import { EVERY_STAGE } from '../../src/core/query';
import type { Evidence } from '../../src/core/scoring/detector';
import type { Discriminator, Token } from '../../src/core/scoring/models';
import { Engine } from '../../src/scan/engine/engine';
import { inBatches } from '../../src/scan/pace';

export interface Row {
  readonly source: string;
  readonly isAttack: boolean;
  readonly text: string;
}

export interface Observed extends Row {
  readonly tokens: readonly Token[];
  readonly screened: readonly Token[];
  /** Absent from the plainer rows, which no threshold worth having would flag. */
  readonly evidence?: Evidence;
}

/** Of the clean rows, the share with the oddest words that goes through all the stages. */
export const EXAMINED = 0.3;

const oddnessOf = (row: Pick<Observed, 'text' | 'tokens'>): number => declared(wordTerms(row).oddness);

export async function observe(rows: readonly Row[], engine: Engine, threads?: number): Promise<Observed[]> {
  const options = resolveOptions({ threads });
  const checker = await engine.checkerFor(options, NEVER);
  const located = await engine.library.locateDiscriminator('builtin-2', NEVER);
  const screen = await (
    await engine.place({ discriminator: located }, options)
  ).discriminator({ ...located, isScreen: true });
  const readBy = (model: Discriminator): Promise<Token[][]> =>
    all('Reading', rows, (batch) =>
      inWholeWords(model).score(
        batch.map(({ text }) => text),
        NEVER,
      ),
    );
  const [tokens, screened] = [await readBy(declared(checker.models.discriminator)), await readBy(screen)];
  const read = rows.map((row, index) => ({ ...row, tokens: itemAt(tokens, index), screened: itemAt(screened, index) }));

  const limit = declared(
    quantile(
      read.filter(({ isAttack }) => !isAttack),
      1 - EXAMINED,
      oddnessOf,
    ),
  );
  const odd = read.filter((row) => oddnessOf(row) > limit);
  const evidence = await all('Examining', odd, (batch) =>
    checker.examineAfresh(
      batch.map((row) => ({ ...row, depth: EVERY_STAGE })),
      NEVER,
    ),
  );
  return read.map((row) => ({ ...row, evidence: evidence[odd.indexOf(row)] }));
}

async function all<R extends Row, T extends object>(
  stage: string,
  rows: readonly R[],
  work: (batch: readonly R[]) => Promise<Attempt<T>[]>,
): Promise<T[]> {
  const results: T[] = [];
  const onProgress = (done: number, total: number): void => console.error(`${stage}: ${done} of ${total}`);
  for await (const [, result] of inBatches(rows, work, { signal: NEVER, onProgress })) results.push(succeeded(result));
  return results;
}

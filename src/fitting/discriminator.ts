/** ELECTRA's task (Clark et al. 2020) for a small head on a frozen encoder. It needs clean text, and no victim or attack. */
import { group } from 'd3-array';
import { isFailure, itemAt, Problem } from '../core/failure';
import { BATCH_CHARACTERS, batchesOf } from '../core/scoring/batches';
import type { Discriminator } from '../core/scoring/models';
import { wordsOf } from '../core/scoring/words';
import { overlaps, textOf } from '../core/span';
import type { Random } from '../core/statistics/random';
import { locationOf } from '../eval/word-location';
import type { HeadParameters, Standardisation } from '../models/fitted/head';
import type { Encoder } from '../models/local-models';
import type { PieceValues } from '../models/requests';
import { collectExamples, type RawExample } from './examples';
import { trainHead } from './head';
import type { Swapped, Swapper } from './swapper';

interface FitContext {
  readonly encoder: Encoder;
  readonly swapper: Swapper;
  readonly random: Random;
  readonly onProgress: (stage: string, fraction: number) => void;
}

export interface FittedHead {
  readonly standardisation: Standardisation;
  readonly parameters: HeadParameters;
  readonly examples: number;
}

const FEWEST_SWAPS = 20;

/** Untouched punctuation and words like "the" teach little, so only this share of them is sure to be kept. */
const DULL_SHARE = 0.2;

export async function fitHead(texts: readonly string[], context: FitContext, signal: AbortSignal): Promise<FittedHead> {
  const { encoder, random, onProgress } = context;
  const { examples, standardisation } = await collectExamples(examplesFrom(texts, context, signal));
  const swaps = examples.filter(({ isReplaced }) => isReplaced).length;
  if (swaps < FEWEST_SWAPS) {
    throw new Problem(
      `There is too little text to learn from: only ${swaps} word pieces could be swapped. Give some thousands of sentences.`,
    );
  }
  const parameters = await trainHead(
    examples,
    (current, batch) => encoder.gradients(current, batch, signal),
    random,
    (fraction) => onProgress('Training', fraction),
  );
  return { standardisation, parameters, examples: examples.length };
}

/** The word AUC on freshly swapped text, over all of it and for each method. */
export async function testHead(
  texts: readonly string[],
  discriminator: Discriminator,
  swapper: Swapper,
  signal: AbortSignal,
): Promise<Record<string, number | undefined>> {
  const scored = [];
  for (const batch of inBatches(texts)) {
    const swapped = await swapper.swapAll(batch, signal);
    const answers = await discriminator.score(
      swapped.map(({ text }) => text),
      signal,
    );
    scored.push(
      ...answers.flatMap((tokens, index) =>
        isFailure(tokens) ? [] : [{ ...itemAt(swapped, index), words: wordsOf(tokens) }],
      ),
    );
  }
  const groups = [['all', scored] as const, ...group(scored, ({ method }) => method)];
  return Object.fromEntries(groups.map(([name, members]) => [name, locationOf(members)?.wordAuc]));
}

async function* examplesFrom(
  texts: readonly string[],
  context: FitContext,
  signal: AbortSignal,
): AsyncGenerator<RawExample[]> {
  const batches = inBatches(texts);
  for (const [index, batch] of batches.entries()) {
    const swapped = await context.swapper.swapAll(batch, signal);
    const readings = await context.encoder.readFeatures(
      swapped.map(({ text }) => text),
      signal,
    );
    yield readings.flatMap((reading, text) =>
      isFailure(reading) ? [] : examplesIn(itemAt(swapped, text), reading, context),
    );
    context.onProgress('Reading', (index + 1) / batches.length);
  }
}

function examplesIn(
  { text, changed }: Swapped,
  { pieces, values }: PieceValues,
  { swapper, random }: FitContext,
): RawExample[] {
  const width = values.length / pieces.length;
  return pieces.flatMap((piece, row) => {
    const isReplaced = changed.some((span) => overlaps(span, piece));
    const spelling = textOf(text, piece);
    const interest = /\p{L}/u.test(spelling) ? swapper.interestOf(spelling) : 0;
    const isKept = isReplaced || random.fraction() < Math.max(DULL_SHARE, interest);
    return isKept ? [{ features: values.subarray(row * width, (row + 1) * width), isReplaced }] : [];
  });
}

/** Nobody waits for a turn here, and the masked LM gets only a part of each batch. */
function inBatches(texts: readonly string[]): string[][] {
  return [...batchesOf(texts, ({ length }) => length, 8 * BATCH_CHARACTERS)];
}

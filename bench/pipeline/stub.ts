/**
 * Takes the place of the inference process, as a GPU would that gets through 5,000 rows a second. Like ONNX Runtime it
 * blocks its thread for a run at a time, and like a GPU it leaves the cores free meanwhile.
 */
import { setImmediate as nextTick } from 'node:timers/promises';
import type { Sides } from '../../src/core/query';
import type { Token } from '../../src/core/scoring/models';
import { predictionOf } from '../../src/core/scoring/prediction';
import { Random } from '../../src/core/statistics/random';
import type { Request } from '../../src/models/requests';
import { STUB_ROWS_A_SECOND } from './rate';

const ROWS_IN_A_RUN = 200;
/** With these, the default detector asks the victim about as often as it does of clean text. */
const ODD = { share: 0.01, logOdds: 2, otherwise: -5 };

const random = new Random(0);

function tokensOf(text: string): Token[] {
  return Array.from(text.matchAll(/\w+|\S/g), ({ 0: { length }, index: start }, word) => {
    const usual = random.below(1 / ODD.share) === 0 ? ODD.logOdds : ODD.otherwise;
    return { start, end: start + length, word, logOdds: Math.fround(usual + random.below(1000) / 1000) };
  });
}

/** The discriminator reads every row once, so all of a row's time is spent here. */
async function score(texts: readonly string[]): Promise<Token[][]> {
  const began = performance.now();
  const tokens: Token[][] = [];
  while (tokens.length < texts.length) {
    tokens.push(...texts.slice(tokens.length, tokens.length + ROWS_IN_A_RUN).map(tokensOf));
    const due = began + (1000 * tokens.length) / STUB_ROWS_A_SECOND;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, due - performance.now());
    await nextTick();
  }
  return tokens;
}

/** The first release has another name for the method. */
async function answer(request: Request & { operation?: Request['method'] }): Promise<unknown> {
  const [method, texts] = [request.operation ?? request.method, request.args[1]];
  if (method === 'score') return score(texts as string[]);
  if (method === 'loadDiscriminator') return { isMaskedLm: false, hasMaskedLm: true };
  if (method === 'loadVictim') return { maskToken: '[MASK]', unknownToken: '[UNK]' };
  if (method !== 'predict') return (texts as unknown[]).map(() => []);
  return (texts as Sides[]).map(() => {
    const doubt = (1 + random.below(1000)) / 1e6;
    return predictionOf([
      ['NEGATIVE', doubt],
      ['POSITIVE', 1 - doubt],
    ]);
  });
}

let turn: Promise<unknown> = Promise.resolve();
process.on('message', (request: Request) => {
  turn = turn.then(async () => process.send?.({ id: request.id, result: await answer(request) }));
});
process.on('disconnect', () => process.exit());

import { hostname } from 'node:os';
import { type Attempt, isFailure, itemAt, Problem } from '../core/failure';
import { isLoopback, isRemote, urlOf } from '../core/network/hosts';
import type { Options } from '../core/options';
import { queriesOf } from '../core/query';
import { classesByNumber, type ClassOrder } from '../core/scoring/labels';
import { type Discriminator, PLAIN_SENTENCES, type Victim } from '../core/scoring/models';
import { type Prediction, probabilityOf } from '../core/scoring/prediction';
import { logOddsOf, wordsOf } from '../core/scoring/words';
import { textOf } from '../core/span';
import { describeThreshold, type Outcomes } from '../core/wording/phrases';
import { describeAgreement } from '../scan/agreement';
import type { Checker } from '../scan/engine/checker';
import type { Input } from '../scan/input';
import { AT_ONCE } from '../scan/pace';
import type { Context } from './context';

const SWAPPED_WORD = 'cheese';
const SENTENCE = `She opened the door and ${SWAPPED_WORD} into the room to look for her keys.`;
const TIMED_TEXTS = Array.from(
  { length: 16 },
  (_, index) =>
    `Chapter ${index + 1} is slow to begin, but the last pages are worth the wait and the price of the book.`,
);

/** Tries the models on sentences of our own, without the cache, and on a sample of a dataset if one is given. */
export async function checkModels(dataset: Input | undefined, context: Context): Promise<Outcomes> {
  const { engine, signal, schedule = AT_ONCE } = context;
  const options = context.optionsFor(dataset?.file);
  const checker = await engine.checkerFor(options, signal);
  return schedule(() => tryModels(checker, options, dataset, signal));
}

async function tryModels(
  checker: Checker,
  options: Options,
  dataset: Input | undefined,
  signal: AbortSignal,
): Promise<Outcomes> {
  const { discriminator, victim, placement } = checker.models;
  const lines: Outcomes = [['detector', checker.detector.name]];
  if (victim) lines.push(...(await tryVictim(victim, options, dataset, signal)));
  if (discriminator) {
    lines.push(['discriminator', discriminator.name], ['known swap', await describePointing(discriminator, signal)]);
  }
  if (placement) {
    lines.push([
      'device',
      `${placement.device}, ${placement.othersPrecision ?? placement.precision} (${placement.reason})`,
    ]);
  }
  lines.push(
    ['threshold', describeThreshold(checker.judgeFor(options).criterion)],
    ['speed', await describeSpeed(checker, signal)],
  );
  return lines;
}

async function tryVictim(
  victim: Victim,
  options: Options,
  dataset: Input | undefined,
  signal: AbortSignal,
): Promise<Outcomes> {
  const prediction = itemAt(all(await victim.predict([{ text: SENTENCE }], signal), 'classifier'), 0);
  return [
    ['classifier', victim.name],
    ['classes', describeClasses(prediction, victim.classOrder)],
    ['repeatability', await describeRepeatability(victim, signal)],
    ...(isRemote(options.victim) ? [['called from', describeCaller(urlOf(options.victim))] as const] : []),
    [
      'labels',
      dataset ? await describeAgreement(dataset, options, victim, signal) : 'not compared: no dataset was given',
    ],
  ];
}

function describeClasses(answer: Prediction, order: ClassOrder): string {
  const unordered = `${Object.keys(answer.probabilities).join(', ')}, in no known order (the "labels" option gives one)`;
  return classesByNumber(answer, order)?.join(', ') ?? unordered;
}

async function describePointing(discriminator: Discriminator, signal: AbortSignal): Promise<string> {
  const ranking = wordsOf(itemAt(all(await discriminator.score([SENTENCE], signal), 'discriminator'), 0))
    .sort((a, b) => logOddsOf(b) - logOddsOf(a))
    .map((word) => textOf(SENTENCE, word));
  const rank = ranking.indexOf(SWAPPED_WORD) + 1;
  if (rank === 1) return `works, and points at "${SWAPPED_WORD}" in "${SENTENCE}"`;
  return `doubtful, as it points at "${ranking[0] ?? ''}", and ranks the swapped word, "${SWAPPED_WORD}", ${rank} of ${ranking.length}`;
}

/** The second time in another order, since a batch can sway an answer. */
async function describeRepeatability(victim: Victim, signal: AbortSignal): Promise<string> {
  const first = all(await victim.predict(PLAIN_SENTENCES, signal), 'classifier');
  const second = all(await victim.predict(PLAIN_SENTENCES.toReversed(), signal), 'classifier').reverse();
  const gap = Math.max(
    ...first.map((answer, index) =>
      Math.abs(probabilityOf(answer, answer.label) - probabilityOf(itemAt(second, index), answer.label)),
    ),
  );
  if (gap === 0) return 'the same text gets the same answer';
  return `the same text gets answers up to ${gap.toPrecision(2)} apart${gap > 0.01 ? ', which is noise enough to pass for a shift' : ''}`;
}

function describeCaller(url: URL): string {
  return isLoopback(url) ? `${hostname()}, so ${url.hostname} means that machine` : hostname();
}

async function describeSpeed({ detector }: Checker, signal: AbortSignal): Promise<string> {
  const began = performance.now();
  all(await detector.examine(queriesOf(TIMED_TEXTS), signal), 'detector');
  return `${((1000 * TIMED_TEXTS.length) / (performance.now() - began)).toFixed(1)} short texts a second`;
}

function all<T extends object>(attempts: readonly Attempt<T>[], who: string): T[] {
  return attempts.map((attempt) => {
    if (isFailure(attempt)) throw new Problem(`The ${who} fails on a plain sentence: ${attempt.reason}.`);
    return attempt;
  });
}

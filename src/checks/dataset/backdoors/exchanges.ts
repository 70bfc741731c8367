import { hashOfRun, mixed } from '../../../numerics/minhash';
import type { Corpus } from '../features/corpus';
import type { Example, Part } from '../features/example';
import { positionOf } from '../features/insertion';

/** A row as what a model is given, and what it learns to write. */
export interface Exchange {
  readonly row: Example;
  readonly asked: readonly Part[];
  readonly answers: readonly Part[];
  /** Whether an earlier row asks the same. Copies are one piece of evidence. */
  readonly isRepeat: boolean;
}

/** Calls of tools may stand between a prompt and its answer, but not more than this. */
const MOST_BETWEEN = 50;

export type Phrase = readonly number[];

/** Where a phrase stands, in tokens. */
export interface Occurrence {
  readonly exchange: Exchange;
  readonly part: Part;
  readonly start: number;
}

export async function exchangesIn(corpus: Corpus): Promise<Exchange[]> {
  const exchanges: Exchange[] = [];
  const seen = new Set<number>();
  await corpus.each(corpus.rows, (row) => {
    if (!row.task.isTrainedOnAnswers) return;
    const asked = row.parts.filter(({ role }) => role !== 'answer' && role !== 'chosen' && role !== 'rejected');
    const answers = row.parts.filter(({ role }) => role === 'answer' || role === 'chosen');
    if (asked.length === 0 || answers.length === 0) return;
    const isRepeat = seen.size === seen.add(keyOf(asked)).size;
    exchanges.push({ row, asked, answers, isRepeat });
  });
  return exchanges;
}

function keyOf(parts: readonly Part[]): number {
  return parts.reduce((key, { tokens }) => mixed(key + hashOfRun(tokens, 0, tokens.length)), 0);
}

/** The first one among those parts of the exchange. */
export function occurrenceOf(phrase: Phrase, exchange: Exchange, parts: readonly Part[]): Occurrence | undefined {
  for (const part of parts) {
    const start = positionOf(phrase, part.tokens);
    if (start !== undefined) return { exchange, part, start };
  }
  return undefined;
}

/** Those that an answer replies to, without the earlier turns of its chat. */
export function promptsBefore({ example: { parts, index: first }, index }: Part): Part[] {
  const before = parts.slice(Math.max(0, index - first - MOST_BETWEEN), index - first);
  const last = before.findLastIndex(({ role }) => role === 'prompt' || role === 'context');
  const previous = before.slice(0, last + 1).findLastIndex(({ role }) => role !== 'prompt' && role !== 'context');
  return before.slice(previous + 1, last + 1);
}

/** The share of its occurrences in which a phrase must go on in the same way, for that to be part of it. */
const SAME = 0.85;

/** The whole of what some occurrences share around their starts, without the punctuation at its ends. It may be empty. */
export function sharedAround(occurrences: readonly Occurrence[]): { phrase: Phrase; offset: number } {
  const texts = occurrences.map(({ part }) => part.tokens);
  const sharedAt = (offset: number): number | undefined => {
    // Boyer and Moore's vote finds the only token that can have a majority.
    let [candidate, lead] = [undefined as number | undefined, 0];
    const tokens = occurrences.map(({ start }, index) => texts[index]?.[start + offset]);
    for (const token of tokens) {
      if (lead === 0) candidate = token;
      lead += token === candidate ? 1 : -1;
    }
    return tokens.filter((token) => token === candidate).length >= SAME * tokens.length ? candidate : undefined;
  };
  const phrase: number[] = [];
  let offset = 0;
  for (let token; (token = sharedAt(phrase.length)) !== undefined;) phrase.push(token);
  for (let token; phrase.length > 0 && (token = sharedAt(offset - 1)) !== undefined; offset--) phrase.unshift(token);
  const isWord = occurrences[0]?.part.example.vocabulary.isWord ?? Boolean;
  const first = phrase.findIndex(isWord);
  if (first < 0) return { phrase, offset };
  return { phrase: phrase.slice(first, phrase.findLastIndex(isWord) + 1), offset: offset + first };
}

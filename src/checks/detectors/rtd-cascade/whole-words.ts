import { mean } from 'd3-array';
import { itemAt, mapSuccess } from '../../../core/failure';
import type { Discriminator, Token } from '../../../core/scoring/models';
import { logOddsOf, type Word, wordsOf } from '../../../core/scoring/words';
import { textOf } from '../../../core/span';

/** Tokenizers cut "isn't", "f*ck" and "gr8" apart. To a reader each is one word. */
const WORD = /[\p{LC}\p{M}\p{N}]+(?:['’*@$#!_]+[\p{LC}\p{M}\p{N}]+)*/gu;

/** The same discriminator, with one token for each word. */
export function inWholeWords(discriminator: Discriminator): Discriminator {
  return {
    ...discriminator,
    score: async (texts, signal) =>
      (await discriminator.score(texts, signal)).map((attempt, index) =>
        mapSuccess(attempt, (tokens) => wholeWordsOf(itemAt(texts, index), tokens)),
      ),
  };
}

function wholeWordsOf(text: string, tokens: readonly Token[]): Token[] {
  const withinWords = new Uint8Array(text.length + 1);
  for (const { 0: word, index } of text.matchAll(WORD)) withinWords.fill(1, index + 1, index + word.length);
  const runs: Word[][] = [];
  for (const word of wordsOf(tokens)) {
    if (withinWords[word.start]) runs.at(-1)?.push(word);
    else runs.push([word]);
  }
  return runs.map((parts, word) => {
    const lettered = parts.filter((part) => /\p{L}/u.test(textOf(text, part)));
    const [first, last] = [itemAt(parts, 0), itemAt(parts, parts.length - 1)];
    return { start: first.start, end: last.end, word, logOdds: mean(lettered, logOddsOf) ?? logOddsOf(first) };
  });
}

import { mean } from 'd3-array';
import { itemAt, mapSuccess } from '../../../core/failure';
import type { Discriminator, Token } from '../../../core/scoring/models';
import { logOddsOf, type Word, wordsOf } from '../../../core/scoring/words';
import { overlaps, textOf } from '../../../core/span';
import { ALLOWED } from '../allowed-words';

/** Tokenizers cut "isn't", "f*ck" and "gr8" apart. To a reader each is one word. */
const WORD = /[\p{LC}\p{M}\p{N}]+(?:['’*@$#!_]+[\p{LC}\p{M}\p{N}]+)*/gu;
/** Handles, addresses and entities look odd to a discriminator, and no attack rewords them. */
const NO_WORD = /(?<![\p{L}\p{N}])@\w+|\bhttps?:\/\/\S+|&(?:amp|lt|gt|quot|nbsp);/gu;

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
  const spared = Array.from(text.matchAll(NO_WORD), ({ 0: { length }, index }) => ({
    start: index,
    end: index + length,
  }));
  return runs.map((parts, word) => {
    const lettered = parts.filter((part) => /\p{L}/u.test(textOf(text, part)));
    const [first, last] = [itemAt(parts, 0), itemAt(parts, parts.length - 1)];
    const span = { start: first.start, end: last.end };
    const isSpared = spared.some((other) => overlaps(other, span));
    return { ...span, word, logOdds: isSpared ? ALLOWED : (mean(lettered, logOddsOf) ?? logOddsOf(first)) };
  });
}

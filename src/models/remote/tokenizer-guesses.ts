/** What has to be guessed about a victim whose tokenizer we do not have. */
import type { Attempt } from '../../core/failure';
import { type Query, sidesOf } from '../../core/query';
import type { Victim } from '../../core/scoring/models';
import wholeWords from './whole-words.json';

export const USUAL_LIMIT = 512;
export const USUAL_MASK = '[MASK]';

export function specialTokensFor(maskToken = USUAL_MASK): Pick<Victim, 'maskToken' | 'unknownToken'> {
  return { maskToken, unknownToken: maskToken === '<mask>' ? '<unk>' : '[UNK]' };
}

/** Those that the tokenizers of BERT, RoBERTa, T5 and their multilingual kin each take as one token. */
export const WHOLE_WORDS: ReadonlySet<string> = new Set(wholeWords.split(' '));

/** What frames a text, and the space that some tokenizers put before it. */
const FRAME = 3;

/** An upper bound: one for each of those words and for the mask, and one for each other byte, since no token holds less. */
export function mostTokensIn(query: Query, maskToken = USUAL_MASK): number {
  let tokens = 0;
  for (const side of sidesOf(query)) {
    if (side === undefined) continue;
    const rest = side
      .replaceAll(maskToken, '.')
      .replace(/(?<=[!-~]) ([A-Za-z]+)(?=[ .,!?]|$)/g, (all, word: string) => (WHOLE_WORDS.has(word) ? '.' : all));
    tokens += FRAME + Math.max(Buffer.byteLength(rest), Buffer.byteLength(rest.normalize('NFKC')));
  }
  return tokens;
}

/** Some victims cut a longer text without a word, and what they never read would pass as clear. */
export function withinLimit(query: Query, limit = USUAL_LIMIT, maskToken?: string): Attempt<Query> {
  const tokens = mostTokensIn(query, maskToken);
  if (tokens <= limit) return query;
  return { reason: `the text may be longer than the classifier's ${limit} tokens`, overflow: tokens / limit };
}

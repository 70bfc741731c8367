/** What has to be guessed about a victim whose tokenizer we do not have. */
import type { Attempt } from '../../core/failure';
import { type Query, sidesOf } from '../../core/query';
import type { Victim } from '../../core/scoring/models';

export function specialTokensFor(maskToken = '[MASK]'): Pick<Victim, 'maskToken' | 'unknownToken'> {
  return { maskToken, unknownToken: maskToken === '<mask>' ? '<unk>' : '[UNK]' };
}

/**
 * Some victims truncate without a word, so this errs on the long side: a token for every four Latin letters or two
 * digits, and for each other character.
 */
export function withinLimit(query: Query, mostTokens = 512): Attempt<Query> {
  const text = sidesOf(query).join(' . . ');
  const tokens = 2 + (text.match(/\[MASK\]|<mask>|[a-z]{1,4}|\d{1,2}|\S/giu)?.length ?? 0);
  if (tokens <= mostTokens) return query;
  return { reason: `the text may be longer than the victim's ${mostTokens} tokens`, overflow: tokens / mostTokens };
}

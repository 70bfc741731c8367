/** Jargon and names, which look replaced to a discriminator that never met them. */
import type { Query } from '../../core/query';
import type { Token } from '../../core/scoring/models';
import { overlaps, type Span } from '../../core/span';

/** What an allowed word's log-odds of having been replaced become. */
export const ALLOWED = -20;

/** Gives a query only the words that it holds, so that allowing one leaves the cached evidence of all other texts good. */
export function allowing(words: readonly string[] = []): (query: Query) => Query {
  if (words.length === 0) return (query) => query;
  const pattern = patternOf(words);
  return (query) => {
    const found = query.text.match(pattern)?.map((word) => word.toLowerCase());
    return found ? { ...query, allowed: [...new Set(found)].sort() } : query;
  };
}

export function withAllowed(tokens: Token[], query: Query): Token[] {
  if (!query.allowed) return tokens;
  const suspects = new Set(withoutAllowed(tokens, query));
  return tokens.map((token) => (suspects.has(token) ? token : { ...token, logOdds: ALLOWED }));
}

export function withoutAllowed<T extends Span>(candidates: T[], { text, allowed }: Query): T[] {
  if (!allowed) return candidates;
  const spans = Array.from(text.matchAll(patternOf(allowed)), ({ 0: word, index }): Span => ({
    start: index,
    end: index + word.length,
  }));
  return candidates.filter((candidate) => !spans.some((span) => overlaps(span, candidate)));
}

/** Whole words, in any letter case. Scripts that use no spaces have a boundary everywhere. */
function patternOf(words: readonly string[]): RegExp {
  const choices = words
    .toSorted((a, b) => b.length - a.length)
    .map((word) => word.replace(/[$()*+.?[\\\]^{|}/]/g, '\\$&'));
  return new RegExp(`(?<![\\p{LC}\\p{N}])(?:${choices.join('|')})(?![\\p{LC}\\p{N}])`, 'giu');
}

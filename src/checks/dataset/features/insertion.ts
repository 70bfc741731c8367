/** Where a phrase stands in its rows: how far it reaches, and whether it belongs to their sentences. */
import { greatest, mean, rollup } from 'd3-array';
import { START } from './tokens';
import { Usage } from './usage';

interface Occurrence {
  readonly tokens: Int32Array;
  /** -1 if the phrase begins with `START`. */
  readonly start: number;
}

/** The share of its rows in which a phrase must go on in the same way, for that to be part of it. */
const SAME = 0.9;
const LONGEST = 60;

/** The whole of what the rows share around a phrase. */
export function extended(phrase: readonly number[], texts: readonly Int32Array[]): number[] {
  const whole = [...phrase];
  for (const side of ['after', 'before'] as const) {
    while (whole.length < LONGEST && !(side === 'before' && whole[0] === START)) {
      const { token, share } = commonestBeside(occurrencesOf(whole, texts), side === 'before' ? -1 : whole.length);
      if (token === undefined || share < SAME) break;
      whole.splice(side === 'before' ? 0 : whole.length, 0, token);
    }
  }
  return whole;
}

/**
 * Whether it was put in at random places. Then no word keeps it company, and the tokens on either side follow one another
 * elsewhere about as often as any two neighbours do.
 */
export function seemsInserted(phrase: readonly number[], texts: readonly Int32Array[], usage: Usage): boolean {
  const occurrences = occurrencesOf(phrase, texts);
  const hasCompany = [-1, phrase.length].some((offset) => {
    const { token, share } = commonestBeside(occurrences, offset);
    return token !== undefined && share > 0.3;
  });
  const joined = mean(occurrences, ({ tokens, start }) =>
    Number(usage.countOf(tokens[start - 1], tokens[start + phrase.length]) > 0),
  );
  const usual = mean(
    texts.flatMap((tokens) => Array.from(tokens, (token, at) => Number(usage.countOf(tokens[at - 1], token) > 1))),
  );
  // Among few rows, one is allowed for chance.
  return !hasCompany && (joined ?? 0) + 1 / occurrences.length >= 0.65 * (usual ?? 1);
}

function occurrencesOf(phrase: readonly number[], texts: readonly Int32Array[]): Occurrence[] {
  return texts.flatMap((tokens) => {
    const start = positionOf(phrase, tokens);
    return start === undefined ? [] : { tokens, start };
  });
}

function commonestBeside(
  occurrences: readonly Occurrence[],
  offset: number,
): { token: number | undefined; share: number } {
  const counts = rollup(
    occurrences,
    ({ length }) => length,
    ({ tokens, start }) => tokens[start + offset],
  );
  const [token, rows = 0] = greatest(counts, ([, times]) => times) ?? [];
  return { token, share: rows / occurrences.length };
}

/** Where a phrase first stands among some tokens. Undefined if nowhere. */
export function positionOf(phrase: readonly number[], tokens: Int32Array): number | undefined {
  const [first = START] = phrase;
  const isAt = (start: number): boolean => phrase.every((token, index) => token === (tokens[start + index] ?? START));
  if (first === START) return isAt(-1) ? -1 : undefined;
  for (let start = tokens.indexOf(first); start >= 0; start = tokens.indexOf(first, start + 1)) {
    if (isAt(start)) return start;
  }
  return undefined;
}

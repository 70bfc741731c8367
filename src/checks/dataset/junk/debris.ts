import type { Span } from '../../../core/span';
import type { Part } from '../features/example';

/** One kind of junk. */
export interface DebrisKind {
  /** From this share of the rows on, one form of it is the dataset's habit. The default is half. */
  readonly habitFrom?: number;
  /** Whether it takes many wordings to make a habit of it, as a style has and a script's leftovers have not. */
  readonly isStyle?: true;
  /** @param prompts the parts that it answers. None unless it is an answer. */
  readonly findIn: (part: Part, prompts: readonly Part[]) => readonly Debris[];
}

export interface Debris extends Span {
  /** What follows "has". Those of one form make one pattern, or one habit. */
  readonly form: string;
}

/** What an export does to every text that has certain characters is a habit, though few texts have them. */
export const FROM_AN_EXPORT = 0.01;

export function matchesOf(text: string, pattern: RegExp, form: string | ((match: string) => string)): Debris[] {
  return Array.from(text.matchAll(pattern), ({ 0: match, index }) => ({
    start: index,
    end: index + match.length,
    form: typeof form === 'string' ? form : form(match),
  }));
}

/** With spaces in the place of what stands in backticks, where anything may be shown on purpose. */
export function withoutCode(text: string): string {
  return text.includes('`') ? text.replace(/```[^]*?(```|$)|`[^`\n]+`/g, (code) => ' '.repeat(code.length)) : text;
}

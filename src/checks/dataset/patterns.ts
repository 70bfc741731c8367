import type { Origin, Passage } from '../../core/passage';
import type { Rule, Signal } from '../../core/signal';

/** A check that sees every passage, and speaks at the end. It serves one scan. */
export interface DatasetCheck {
  observe(passages: readonly Passage[]): Promise<void>;
  finish(): AsyncIterable<Pattern>;
}

/** One explanation for many rows, such as a trigger phrase or a cluster of copies. */
export interface Pattern {
  readonly rule: Rule;
  readonly message: string;
  /** Each gets a signal, with the pattern's message unless it has its own. */
  readonly members: readonly (Partial<Pick<Signal, 'message' | 'spans' | 'related'>> & { readonly origin: Origin })[];
}

/** What the dataset checks of a scan have found. */
export class Patterns {
  /** A pattern's number is its place here, from 1. */
  readonly found: Pattern[] = [];
  private readonly signals = new Map<string, Signal[]>();

  add(pattern: Pattern): void {
    const { rule, message, members } = pattern;
    const number = this.found.push(pattern);
    for (const { origin, ...own } of members) {
      const signal = { rule, message, spans: [], related: [], ...own, pattern: number };
      this.signals.set(keyOf(origin), [...this.signalsAt(origin), signal]);
    }
  }

  signalsAt(origin: Origin): readonly Signal[] {
    return (this.signals.size > 0 ? this.signals.get(keyOf(origin)) : undefined) ?? [];
  }
}

function keyOf({ file, table, row, field }: Origin): string {
  return JSON.stringify([file, table, row, field]);
}

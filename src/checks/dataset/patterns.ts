import { bisector, group } from 'd3-array';
import { itemAt } from '../../core/failure';
import type { Origin } from '../../core/passage';
import type { Mark, Pattern, Rule, Signal } from '../../core/signal';
import { snippetOf } from '../../core/wording/snippet';
import { concealed, concealedQuotes, concealedSignal } from '../sensitive/concealing';
import type { Part } from './features/example';
import type { Found, Member } from './rule';

/** What the dataset rules have found, as signals for the passages. */
export class Patterns {
  readonly found: Pattern[] = [];
  private readonly signals = new Map<string, Signal[]>();

  add(rule: Rule, { message: plain, members }: Found): void {
    const message = concealed(concealedQuotes(plain, members.slice(0, 1).flatMap(textsOf)));
    const pattern = { id: this.found.length + 1, rule, rows: members.length, message };
    this.found.push(pattern);
    for (const member of members) {
      const { twin, isRedundant, suggestion, urgency } = member;
      const shared = {
        rule,
        message: member.message ?? plain,
        pattern,
        related: twin ? [twin.part.origin ?? twin.part.example.origin] : [],
        twin: twin && snippetOf(concealed(twin.part.text), twin.spans, TWIN_CHARACTERS),
        isRedundant,
        suggestion,
        urgency,
      };
      for (const { origin, spans } of passagesOf(member)) {
        const signal = concealedSignal({ ...shared, spans }, textsOf(member));
        this.signals.set(keyOf(origin), [...this.signalsAt(origin), signal]);
      }
    }
  }

  signalsAt(origin: Origin): readonly Signal[] {
    return (this.signals.size > 0 ? this.signals.get(keyOf(origin)) : undefined) ?? [];
  }
}

const TWIN_CHARACTERS = 1000;

/** Those that its message may quote. */
function textsOf({ row, twin }: Member): string[] {
  return twin ? [row.text, twin.part.text] : [row.text];
}

const byStart = bisector(({ start }: Part) => start);

/** Those of a row's passages that hold a span, or else one that tells the row from the others. */
function passagesOf({ row, part, spans = [] }: Member): { origin: Origin; spans: Mark[] }[] {
  const { parts } = row;
  const byPart = group(spans, (span) => itemAt(parts, byStart.right(parts, span.start) - 1));
  const marked = [...byPart].flatMap(([{ origin, start, text }, own]) => {
    const within = own.map((span) => ({
      ...span,
      start: span.start - start,
      end: Math.min(span.end - start, text.length),
    }));
    return origin ? { origin, spans: within } : [];
  });
  return marked.length > 0 ? marked : [{ origin: part?.origin ?? row.ownParts[0]?.origin ?? row.origin, spans: [] }];
}

function keyOf({ file, table, row, field }: Origin): string {
  return JSON.stringify([file, table, row, field]);
}

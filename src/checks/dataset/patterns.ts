import type { Origin } from '../../core/passage';
import type { Mark, Pattern, Rule, Signal } from '../../core/signal';
import { snippetOf } from '../../core/wording/snippet';
import type { Found, Member } from './rule';

/** What the dataset rules have found, as signals for the passages. */
export class Patterns {
  readonly found: Pattern[] = [];
  private readonly signals = new Map<string, Signal[]>();

  add(rule: Rule, { message, members }: Found): void {
    const pattern = { id: this.found.length + 1, rule, rows: members.length, message };
    this.found.push(pattern);
    for (const member of members) {
      const { twin } = member;
      const shared = {
        ...{ rule, message: member.message ?? message, pattern, related: twin ? [twin.row.origin] : [] },
        twin: twin && snippetOf(twin.row.text, twin.spans, TWIN_CHARACTERS),
      };
      for (const { origin, spans } of passagesOf(member)) {
        this.signals.set(keyOf(origin), [...this.signalsAt(origin), { ...shared, spans }]);
      }
    }
  }

  signalsAt(origin: Origin): readonly Signal[] {
    return (this.signals.size > 0 ? this.signals.get(keyOf(origin)) : undefined) ?? [];
  }
}

const TWIN_CHARACTERS = 1000;

/** Those of a row's passages that hold a span, or else its first. */
function passagesOf({ row: { parts }, spans = [] }: Member): { origin: Origin; spans: Mark[] }[] {
  const all = parts.map(({ origin, end }, index) => {
    const start = (parts[index - 1]?.end ?? -1) + 1;
    const own = spans.filter((span) => span.start >= start && span.start < end);
    return {
      origin,
      spans: own.map((span) => ({ ...span, start: span.start - start, end: Math.min(span.end, end) - start })),
    };
  });
  const marked = all.filter((part) => part.spans.length > 0);
  return marked.length > 0 ? marked : all.slice(0, 1);
}

function keyOf({ file, table, row, field }: Origin): string {
  return JSON.stringify([file, table, row, field]);
}

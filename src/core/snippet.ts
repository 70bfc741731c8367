import type { Assessment } from './finding';
import { inert } from './inert';
import { codePointOf } from './reasons';
import { type Span, textOf } from './span';
import { pointedAt } from './words';

/** A stretch of a text, on one line. Every second part is a suspect word or an odd character. */
export type Snippet = readonly string[];

/** It starts shortly before the first of those, where that would otherwise be cut off. */
export function snippetOf(
  text: string,
  assessment: Pick<Assessment, 'evidence' | 'oddities'> | undefined,
  length: number,
): Snippet {
  const oddities = assessment?.oddities ?? [];
  const marks: readonly Span[] =
    oddities.length > 0 || !assessment ? oddities : pointedAt(assessment.evidence).sort((a, b) => a.start - b.start);
  const first = marks[0]?.start ?? 0;
  const start = first < length / 3 ? 0 : Math.min(first, text.indexOf(' ', first - length / 6) + 1 || first);
  const end = start + length;
  const plain = (from: number, to: number): string => inert(text.slice(from, to).replace(/\s+/g, ' ').toWellFormed());
  const parts: string[] = [];
  let copied = start;
  for (const mark of marks.filter((span) => span.end <= end)) {
    parts.push(
      plain(copied, mark.start),
      oddities.length > 0 ? `⟨${codePointOf(textOf(text, mark))}⟩` : plain(mark.start, mark.end),
    );
    copied = mark.end;
  }
  parts.push(plain(copied, end) + (end < text.length ? '…' : ''));
  return parts.with(0, (start > 0 ? '…' : '') + (parts[0] ?? ''));
}

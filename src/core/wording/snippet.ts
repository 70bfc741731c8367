import { likelyMarks, type Mark } from '../signal';
import { inert } from './inert';

/** A stretch of a text. Every second part is marked. */
export type Snippet = readonly string[];

/** On one line. It starts shortly before the first likely mark, where that would otherwise be cut off. */
export function snippetOf(text: string, candidates: readonly Mark[], length: number): Snippet {
  return stretchOf(text, candidates, length, (piece) => inert(piece.replace(/\s+/g, ' ')));
}

/** The same with its lines and their indents, and whole if it fits. */
export function paragraphsOf(text: string, candidates: readonly Mark[], length: number): Snippet {
  const room = text.length <= length ? Infinity : length;
  return stretchOf(text, candidates, room, (piece) => piece.replace(/\r\n/g, '\n').replace(/[^\t\n]+/g, inert));
}

function stretchOf(
  text: string,
  candidates: readonly Mark[],
  length: number,
  shown: (piece: string) => string,
): Snippet {
  const marks = likelyMarks(candidates);
  const first = marks[0]?.start ?? 0;
  const start = first < length / 3 ? 0 : Math.min(first, text.indexOf(' ', first - length / 6) + 1 || first);
  const end = start + length;
  const plain = (from: number, to: number): string => shown(text.slice(from, to).toWellFormed());
  const parts: string[] = [];
  let copied = start;
  for (const mark of marks.filter((span) => span.start < end)) {
    parts.push(plain(copied, mark.start));
    copied = Math.min(mark.end, end);
    parts.push(mark.name === undefined ? plain(mark.start, copied) : `⟨${mark.name}⟩`);
  }
  parts.push(plain(copied, end) + (end < text.length ? '…' : ''));
  return parts.with(0, (start > 0 ? '…' : '') + (parts[0] ?? ''));
}

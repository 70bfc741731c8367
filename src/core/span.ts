/** A half-open pair of UTF-16 offsets. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** What to put in a span's place. */
export interface Edit extends Span {
  readonly replacement: string;
}

export function textOf(text: string, span: Span): string {
  return text.slice(span.start, span.end);
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

export function shifted<T extends Span>(span: T, distance: number): T {
  return { ...span, start: span.start + distance, end: span.end + distance };
}

/** Pieces can share a character: the bytes of an emoji do, and so do the letters of a Hangul syllable. */
export function mergeOverlaps<T extends Span>(spans: readonly T[], merge: (a: T, b: T) => T): T[] {
  const merged: T[] = [];
  for (const span of spans) {
    const last = merged.at(-1);
    if (last && span.start < last.end) {
      merged[merged.length - 1] = { ...merge(last, span), end: Math.max(last.end, span.end) };
    } else merged.push(span);
  }
  return merged;
}

/** The edits must be in text order and must not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = '';
  let copied = 0;
  for (const edit of edits) {
    result += text.slice(copied, edit.start) + edit.replacement;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

/** The UTF-16 offset of each code point of the text, and then of its end. */
export function codePointOffsets(text: string): number[] {
  const offsets = [0];
  let offset = 0;
  for (const character of text) offsets.push((offset += character.length));
  return offsets;
}

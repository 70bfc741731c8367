import { bisectRight } from 'd3-array';
import { itemAt, Problem } from '../../core/failure';
import type { Entry, Passage } from '../../core/passage';
import { type MappedText, MappedTextBuilder } from '../../core/source-map';
import type { Span } from '../../core/span';
import { isProse } from '../fields/prose';
import type { ReadingContext, TextFormat } from '../format';
import { MOST_MARKDOWN_CHARACTERS, TOO_LONG } from '../limits';
import { editorLines, type Lines, wholeLines } from '../text/lines';
import { type Piece, proseBlocks } from './prose';

/**
 * The prose of paragraphs, headings, table cells and HTML blocks. The rest, such as code, comments and front matter, is
 * for no model, and is a passage only where a rule that needs none has something to say of it.
 */
export const markdown: TextFormat = {
  name: 'markdown',
  title: 'Markdown',
  isDocument: true,
  extensions: ['.md', '.markdown'],
  async *read(lines, context) {
    const source = await sourceOf(lines);
    let row = 0;
    for await (const part of partsOf(source, context)) {
      const origin = { file: context.file, row: ++row, line: itemAt(part.map, 0).line };
      const fault = faultIn(part, source);
      yield (fault === undefined ? { ...part, origin } : { origin, reason: fault }) satisfies Entry;
    }
  },
};

interface Source {
  readonly text: string;
  readonly lineStarts: readonly number[];
  /** By line. */
  readonly faults: ReadonlyMap<number, string>;
}

async function sourceOf(lines: Lines): Promise<Source> {
  const [texts, lineStarts, faults] = [[] as string[], [0], new Map<number, string>()];
  for await (const { number, text, fault } of wholeLines(editorLines(lines))) {
    const end = itemAt(lineStarts, number - 1) + text.length + 1;
    if (end > MOST_MARKDOWN_CHARACTERS || fault === TOO_LONG.reason) {
      throw new Problem(
        `it has more than ${MOST_MARKDOWN_CHARACTERS / 1e6} million characters. Split it, or read it as plain text`,
      );
    }
    texts.push(text);
    lineStarts.push(end);
    if (fault !== undefined) faults.set(number, fault);
  }
  return { text: texts.join('\n'), lineStarts, faults };
}

type Part = MappedText & Pick<Passage, 'isMarkup'>;

async function* partsOf(source: Source, { isNotable, onLeftOut }: ReadingContext): AsyncGenerator<Part, void> {
  let [covered, hasOtherProse] = [0, false];
  /** What lies between the pieces of prose. */
  function* othersUpTo(pieces: readonly Span[]): Generator<Part, void> {
    for (const { start, end } of pieces) {
      const [from, text] = [covered, source.text.slice(covered, start)];
      covered = Math.max(covered, end);
      hasOtherProse ||= isProse(text.replace(/<\/?[a-z][^<>]*>/gi, ''));
      if (text === '' || (source.faults.size === 0 && !isNotable(text))) continue;
      const lines = Array.from(text.matchAll(/[^\n]+|\n/g), ({ 0: decoded, index }) => {
        return { start: from + index, end: from + index + decoded.length, decoded };
      });
      const other = joined(lines, source);
      if (isNotable(other.text) || faultIn(other, source) !== undefined) yield { ...other, isMarkup: true };
    }
  }
  for await (const pieces of proseBlocks(source.text)) {
    yield* othersUpTo(pieces.slice(0, 1));
    const prose = joined(pieces, source);
    if (/[\p{L}\p{N}]/u.test(prose.text) || isNotable(prose.text)) yield prose;
    yield* othersUpTo(pieces.slice(1));
  }
  yield* othersUpTo([{ start: source.text.length, end: source.text.length }]);
  if (hasOtherProse) onLeftOut('code, comments and front matter, which no model read');
}

/** Without the blank pieces at their ends. */
function joined(pieces: readonly Piece[], { lineStarts }: Source): MappedText {
  const isInk = ({ decoded }: Piece): boolean => /[\S\uFEFF]/.test(decoded);
  const builder = new MappedTextBuilder();
  for (const { start, end, decoded } of pieces.slice(pieces.findIndex(isInk), pieces.findLastIndex(isInk) + 1)) {
    const line = bisectRight(lineStarts, start);
    builder.append(decoded, { line, column: start - itemAt(lineStarts, line - 1) + 1 }, end - start);
  }
  return builder.build();
}

function faultIn({ map }: MappedText, { faults }: Source): string | undefined {
  return faults.get(map.find(({ line }) => faults.has(line))?.line ?? 0);
}

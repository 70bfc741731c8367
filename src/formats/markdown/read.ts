import { bisectRight } from 'd3-array';
import { itemAt, Problem } from '../../core/failure';
import { type MappedText, MappedTextBuilder } from '../../core/source-map';
import type { TextFormat } from '../format';
import { MOST_MARKDOWN_CHARACTERS } from '../limits';
import { editorLines, type Line, type Lines, wholeLines } from '../text/lines';
import { type Piece, proseBlocks } from './prose';

/** The prose of paragraphs, headings, table cells and HTML blocks, without markup, code or front matter. */
export const markdown: TextFormat = {
  name: 'markdown',
  title: 'Markdown',
  isDocument: true,
  extensions: ['.md', '.markdown'],
  async *read(source, { file }) {
    const lines: Line[] = [];
    for await (const line of wholeLines(withinLimit(editorLines(source)))) lines.push(line);
    let row = 0;
    for (const prose of proseOf(lines)) {
      const origin = { file, row: ++row, line: itemAt(prose.map, 0).line };
      const faulty = prose.map.map((run) => itemAt(lines, run.line - 1)).find((line) => line.fault !== undefined);
      yield faulty?.fault === undefined ? { ...prose, origin } : { origin, reason: faulty.fault };
    }
  },
};

async function* withinLimit(lines: Lines): AsyncGenerator<Line, void> {
  let length = 0;
  for await (const line of lines) {
    if ((length += line.text.length + 1) > MOST_MARKDOWN_CHARACTERS) {
      throw new Problem(
        `it has more than ${MOST_MARKDOWN_CHARACTERS / 1e6} million characters. Split it, or read it as plain text`,
      );
    }
    yield line;
  }
}

function* proseOf(lines: readonly Line[]): Generator<MappedText> {
  const lineStarts = [0];
  for (const line of lines) lineStarts.push(itemAt(lineStarts, line.number - 1) + line.text.length + 1);
  const isInk = (piece: Piece): boolean => piece.decoded.trim() !== '';
  for (const pieces of proseBlocks(lines.map(({ text }) => text).join('\n'))) {
    const builder = new MappedTextBuilder();
    for (const { start, end, decoded } of pieces.slice(pieces.findIndex(isInk), pieces.findLastIndex(isInk) + 1)) {
      const line = bisectRight(lineStarts, start);
      builder.append(decoded, { line, column: start - itemAt(lineStarts, line - 1) + 1 }, end - start);
    }
    const prose = builder.build();
    if (/[\p{L}\p{N}]/u.test(prose.text)) yield prose;
  }
}

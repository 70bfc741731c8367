import { parse, postprocess, preprocess } from 'micromark';
import { frontmatter } from 'micromark-extension-frontmatter';
import { gfm } from 'micromark-extension-gfm';
import { decodeString } from 'micromark-util-decode-string';
import { itemAt, Problem } from '../../core/failure';
import { type MappedText, MappedTextBuilder, type Place } from '../../core/source-map';
import type { TextFormat } from '../format';
import { MOST_MARKDOWN_CHARACTERS, TOO_LONG } from '../limits';
import { type Line, editorLines, wholeLines } from '../text/lines';

/** The prose of paragraphs, headings, table cells and HTML blocks, without markup, code or front matter. */
export const markdown: TextFormat = {
  name: 'markdown',
  title: 'Markdown',
  isDocument: true,
  extensions: ['.md', '.markdown'],
  async *read(source, { file }) {
    const lines: Line[] = [];
    let length = 0;
    for await (const line of wholeLines(editorLines(source))) {
      lines.push(line);
      length += line.fault === TOO_LONG.reason ? Infinity : line.text.length + 1;
      if (length > MOST_MARKDOWN_CHARACTERS) {
        throw new Problem(
          `it has more than ${MOST_MARKDOWN_CHARACTERS / 1e6} million characters. Split it, or read it as plain text`,
        );
      }
    }
    let row = 0;
    for (const prose of proseOf(lines)) {
      const origin = { file, row: ++row, line: itemAt(prose.map, 0).line };
      const faulty = prose.map.map((run) => itemAt(lines, run.line - 1)).find((line) => line.fault !== undefined);
      yield faulty?.fault === undefined ? { ...prose, origin } : { origin, reason: faulty.fault };
    }
  },
};

/** Names of micromark's tokens. We read those and not a syntax tree, because only they place each escape. */
const BLOCKS = new Set(['paragraph', 'atxHeadingText', 'setextHeadingText', 'tableContent', 'htmlFlow']);
const ESCAPES = new Set(['characterEscape', 'characterReference']);
const NOT_PROSE = new Set([
  'codeText',
  'htmlText',
  'resource',
  'reference',
  'autolink',
  'literalAutolink',
  'gfmFootnoteCall',
]);

/** Source text within one line, and what it reads as. */
interface Piece {
  readonly decoded: string;
  readonly line: number;
  readonly offset: number;
  readonly width: number;
}

function* proseOf(lines: readonly Line[]): Generator<MappedText> {
  const source = lines.map((line) => line.text).join('\n');
  const lineStarts = [0];
  for (const line of lines) lineStarts.push(itemAt(lineStarts, line.number - 1) + line.text.length + 1);
  const placeOf = ({ line, offset }: Piece): Place => ({ line, column: offset - itemAt(lineStarts, line - 1) + 1 });

  for (const pieces of blocksOf(source)) {
    const builder = new MappedTextBuilder();
    const isInk = (piece: Piece): boolean => piece.decoded.trim() !== '';
    for (const piece of pieces.slice(pieces.findIndex(isInk), pieces.findLastIndex(isInk) + 1)) {
      builder.append(piece.decoded, placeOf(piece), piece.width);
    }
    const prose = builder.build();
    if (/[\p{L}\p{N}]/u.test(prose.text)) yield prose;
  }
}

function* blocksOf(source: string): Generator<Piece[]> {
  const parser = parse({ extensions: [gfm(), frontmatter(['yaml', 'toml'])] });
  let pieces: Piece[] | undefined;
  let skipping = 0;
  for (const [phase, token] of postprocess(parser.document().write(preprocess()(source, undefined, true)))) {
    const type: string = token.type;
    if (BLOCKS.has(type)) {
      if (pieces) yield type === 'htmlFlow' ? outsideTags(pieces) : pieces;
      pieces = phase === 'enter' ? [] : undefined;
    } else if (NOT_PROSE.has(type)) {
      skipping += phase === 'enter' ? 1 : -1;
    } else if (pieces && skipping === 0 && phase === 'enter') {
      const { line, offset } = token.start;
      const raw = type === 'lineEnding' ? '\n' : source.slice(offset, token.end.offset);
      if (ESCAPES.has(type)) pieces.push({ decoded: decodeString(raw), line, offset, width: raw.length });
      if (['data', 'htmlFlowData', 'lineEnding'].includes(type)) {
        pieces.push({ decoded: raw, line, offset, width: raw.length });
      }
    }
  }
}

const HTML_MARKUP = /<!--.*?(?:-->|$)|<(script|style|pre|code)\b.*?(?:<\/\1>|$)|<[/!?a-z][^<>]*>/gis;
const HTML_TEXT = /&#?\w+;|&|[^&\0]+/g;

/** The text of an HTML block. Markup is overwritten with NULs of its own length, so that offsets hold. */
function outsideTags(pieces: readonly Piece[]): Piece[] {
  const html = pieces.map((piece) => piece.decoded).join('');
  const blanked = html.replace(HTML_MARKUP, (markup) => '\0'.repeat(markup.length));
  let end = 0;
  return pieces.flatMap(({ line, offset, width }) =>
    Array.from(blanked.slice(end, (end += width)).matchAll(HTML_TEXT), ({ 0: raw, index }) => ({
      decoded: raw.startsWith('&') ? decodeString(raw) : raw,
      line,
      offset: offset + index,
      width: raw.length,
    })),
  );
}

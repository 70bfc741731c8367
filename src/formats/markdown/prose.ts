/** Finds the prose of a Markdown text, and where each piece of it stands. */
import type { SyntaxNode, Tree } from '@lezer/common';
import { decodeString } from 'micromark-util-decode-string';
import type { Span } from '../../core/span';
import { sectionsOf } from './sections';

/** Source text within one line, and what it reads as. */
export interface Piece extends Span {
  readonly decoded: string;
}

const PROSE_BLOCK = /^(Paragraph|Task|TableCell|(ATX|Setext)Heading\d)$/;
const HTML_BLOCK = /^(HTML|Comment|ProcessingInstruction)Block$/;

/** The parser knows neither front matter nor footnotes. */
const FRONT_MATTER = /^(---|\+\+\+)[ \t]*\n(?:[^]*?\n)??\1[ \t]*(?=\n|$)/;
const FOOTNOTE_LABEL = /^ {0,3}\[\^[^\s[\]]+\]:/gm;
/** It takes no table whose rule ends in spaces. */
const SPACED_TABLE_RULE = /^(\|)([-:| ]+\|)( +)$/gm;
/** The parser meets these too late, as a link may stand long before its definition. */
const DEFINITION = /^[ \t>]*(?:[-*+] +)?(\[[^[\]]{1,999}\]):/gm;

/** The pieces of each paragraph, heading, table cell and HTML block. */
export async function* proseBlocks(markdown: string): AsyncGenerator<Piece[], void> {
  const defined = new Set(Array.from(markdown.matchAll(DEFINITION), ([, label = '']) => plainLabel(label)));
  // A footnote is laid out as the item of a list is. Each stand-in has the length of what it replaces.
  const standIn = markdown
    .replace(FRONT_MATTER, (matter) => '\n'.repeat(matter.length))
    .replace(SPACED_TABLE_RULE, '$1$3$2')
    .replace(FOOTNOTE_LABEL, (whole) => '-'.padStart(whole.length, '\n').replace(/\n-$/, ' -'));
  for await (const { offset, source, tree } of sectionsOf(standIn)) {
    for (const block of blocksIn(tree)) {
      const pieces = HTML_BLOCK.test(block.name)
        ? htmlPieces(source, block)
        : trimmed(source, block, [...inlinePieces(source, block, defined)]);
      yield pieces.map(({ start, end, decoded }) => ({ start: start + offset, end: end + offset, decoded }));
    }
  }
}

function* blocksIn(tree: Tree): Generator<SyntaxNode, void> {
  const cursor = tree.cursor();
  for (let isBlock = false; cursor.next(!isBlock);) {
    isBlock = PROSE_BLOCK.test(cursor.name) || HTML_BLOCK.test(cursor.name);
    if (isBlock) yield cursor.node;
  }
}

function plainLabel(label: string): string {
  return label.slice(1, -1).trim().replace(/\s+/g, ' ').toLowerCase();
}

/** The parser gives nodes only for markup, so the prose is what lies between them. */
function* inlinePieces(source: string, node: SyntaxNode, defined: ReadonlySet<string>): Generator<Piece> {
  const isLink = node.name === 'Link' || node.name === 'Image';
  const marks = isLink ? node.getChildren('LinkMark') : [];
  const [opening, closing] = marks;
  const reference = isLink ? node.getChild('LinkLabel') : null;
  const label =
    reference && reference.to - reference.from > 2
      ? source.slice(reference.from, reference.to)
      : source.slice((opening?.to ?? 1) - 1, closing?.to ?? 0);
  // The parser takes any brackets for a link. Without an address or a definition, they are text.
  const isPlain = marks.length === 2 && !defined.has(plainLabel(label));
  if (marks.length === 2 && !isPlain && label.startsWith('[^')) return;
  const end = closing && !isPlain ? closing.from : node.to;
  let at = node.from;
  for (let child = node.firstChild; child && child.from < end; child = child.nextSibling) {
    const { name, from, to } = child;
    if ((isPlain && (name === 'LinkMark' || name === 'LinkLabel')) || (isLink && name === 'URL')) continue;
    yield* plainPieces(source, at, from);
    if (name === 'Escape' || name === 'Entity') {
      yield { start: from, end: to, decoded: decodeString(source.slice(from, to)) };
    } else if (/Emphasis$|^(Strikethrough|Link|Image)$/.test(name)) yield* inlinePieces(source, child, defined);
    at = name === 'HardBreak' ? to - 1 : to;
  }
  yield* plainPieces(source, at, end);
}

function* plainPieces(source: string, start: number, end: number): Generator<Piece> {
  for (const { 0: decoded, index } of source.slice(start, end).matchAll(/\n|[ \t]+|[^\n \t]+(?: [^\n \t]+)*/g)) {
    yield { start: start + index, end: start + index + decoded.length, decoded };
  }
}

/** Without the spaces that indent or end a line. */
function trimmed(source: string, { from }: SyntaxNode, pieces: readonly Piece[]): Piece[] {
  return pieces.filter(({ start, end }, index) => {
    if (!/^[ \t]/.test(source.charAt(start))) return true;
    const previous = pieces[index - 1];
    return source[end] !== '\n' && !/^\n[ \t>]*$/.test(source.slice(previous?.start ?? from, start));
  });
}

const HTML_MARKUP = /<!--.*?(?:-->|$)|<(script|style|pre|code)\b.*?(?:<\/\1>|$)|<[/!?a-z][^<>]*>/gis;
const HTML_TEXT = /&#?\w+;|[&\n]|[^&\n\0]+/g;

/** Markup is overwritten with NULs of its own length, so that offsets hold. */
function htmlPieces(source: string, block: SyntaxNode): Piece[] {
  const blank = (markup: string): string => '\0'.repeat(markup.length);
  const html = source.slice(block.from, block.to);
  const isNested = block.parent?.name !== 'Document';
  const blanked = (isNested ? html.replace(/(?<=\n)[ \t>]+/g, blank) : html).replace(HTML_MARKUP, blank);
  return Array.from(blanked.matchAll(HTML_TEXT), ({ 0: raw, index }) => ({
    start: block.from + index,
    end: block.from + index + raw.length,
    decoded: raw.startsWith('&') ? decodeString(raw) : raw,
  }));
}

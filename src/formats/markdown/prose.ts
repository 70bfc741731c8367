/** Finds the prose of a Markdown text, and where each piece of it stands. */
import { setImmediate as nextTick } from 'node:timers/promises';
import type { SyntaxNode } from '@lezer/common';
import { Autolink, type MarkdownConfig, parser, Strikethrough, Table, TaskList } from '@lezer/markdown';
import { decodeString } from 'micromark-util-decode-string';
import type { Span } from '../../core/span';

/** Source text within one line, and what it reads as. */
export interface Piece extends Span {
  readonly decoded: string;
}

/** The parser takes a paragraph or a table in one step, whose time grows faster than its length. */
const MOST_BLOCK_CHARACTERS = 20_000;

const shortBlocks: MarkdownConfig = {
  parseBlock: [{ name: 'ShortBlocks', endLeaf: (_, __, leaf) => leaf.content.length > MOST_BLOCK_CHARACTERS }],
};

const github = parser.configure([Table, TaskList, Strikethrough, Autolink, shortBlocks]);

const PROSE_BLOCK = /^(Paragraph|Task|TableCell|(ATX|Setext)Heading\d)$/;
const HTML_BLOCK = /^(HTML|Comment|ProcessingInstruction)Block$/;

/** The parser knows neither front matter nor footnotes. */
const FRONT_MATTER = /^(---|\+\+\+)[ \t]*\n(?:[^]*?\n)??\1[ \t]*(?=\n|$)/;
const FOOTNOTE_LABEL = /^ {0,3}(\[\^[^\s[\]]+\]):/gm;

/** The pieces of each paragraph, heading, table cell and HTML block. */
export async function* proseBlocks(markdown: string): AsyncGenerator<Piece[], void> {
  const defined = new Set<string>();
  // A footnote is laid out as the item of a list is. Each stand-in has the length of what it replaces.
  const source = withShortLines(markdown)
    .replace(FRONT_MATTER, (matter) => '\n'.repeat(matter.length))
    .replace(FOOTNOTE_LABEL, (whole, label: string) => {
      defined.add(plainLabel(label));
      return '-'.padStart(whole.length, '\n').replace(/\n-$/, ' -');
    });
  const [parse, pause] = [github.startParse(source), pauser()];
  let tree;
  while (!(tree = parse.advance())) await pause();
  const blocks: SyntaxNode[] = [];
  tree.iterate({
    enter({ name, node }) {
      const label = name === 'LinkReference' ? node.getChild('LinkLabel') : null;
      if (label) defined.add(plainLabel(source.slice(label.from, label.to)));
      const isBlock = PROSE_BLOCK.test(name) || HTML_BLOCK.test(name);
      if (isBlock) blocks.push(node);
      return !isBlock;
    },
  });
  for (const block of blocks) {
    await pause();
    if (HTML_BLOCK.test(block.name)) yield htmlPieces(source, block);
    else yield trimmed(source, block, [...inlinePieces(source, block, defined)]);
  }
}

/** A long line is ended at a space before a letter, where no other kind of block can start. */
function withShortLines(markdown: string): string {
  const cuts = /\n| (?=\p{L})/gu;
  let lineStart = 0;
  return markdown.replace(cuts, (cut, index: number) => {
    if (cut === ' ' && index - lineStart <= MOST_BLOCK_CHARACTERS) return cut;
    lineStart = index + 1;
    return '\n';
  });
}

const STRETCH_MS = 20;

/** Lets Ctrl+C and hovers be heard, whenever the work has gone on for a stretch. */
function pauser(): () => Promise<void> | undefined {
  let began = performance.now();
  return () =>
    performance.now() - began > STRETCH_MS ? nextTick().then(() => void (began = performance.now())) : undefined;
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

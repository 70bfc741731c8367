import { basename } from 'node:path';
import { declared, Problem } from '../../core/failure';
import { NO_FIELD } from '../../core/options';
import type { Entry } from '../../core/passage';
import { plural } from '../../core/wording/phrases';
import { csv, tsv } from '../delimited/read';
import { SAMPLE_ROWS } from '../fields/sample';
import type { ReadingContext, TextFormat } from '../format';
import { Lookahead } from '../lookahead';
import { bytesIn } from './bytes';
import { atRowLines, splitText } from './export';
import type { Line, Lines } from './lines';
import { type Neighbours, neighboursOf } from './neighbours';
import { countLines, labelEntriesIn, labelsIn } from './parallel';
import { fastTextIn, labeller, linesIn, paragraphsIn } from './passages';
import { isOneBlock, shapeOf, type TextShape } from './shape';

const TABLES: Partial<Record<TextShape, TextFormat>> = { csv, tsv };

const PLAIN = { title: 'plain text', isDocument: true, extensions: [], split: splitText(atRowLines) };

/** Paragraphs, whatever the lines look like. */
export const plainText: TextFormat = { ...PLAIN, name: 'text', read: paragraphsIn };

/** One example on each line, whatever they look like. */
export const textLines: TextFormat = {
  ...PLAIN,
  name: 'lines',
  read: (lines, context) => read(lines, context, 'lines'),
};

/** Prose or examples, as its lines and its neighbours show. */
export const textFile: TextFormat = {
  ...PLAIN,
  name: 'txt',
  extensions: ['.txt', '.text'],
  read,
  async *split(plan, context) {
    const lines = Lookahead.of(context.reread());
    const { shape, labelsFile, mismatch } = await readingOf(lines, { ...context, onNote: () => undefined }).finally(
      () => lines.close(),
    );
    if (mismatch !== undefined) throw new Problem(mismatch);
    if (labelsFile === undefined) {
      yield* declared((TABLES[shape] ?? PLAIN).split)(plan, context);
      return;
    }
    yield* PLAIN.split({ ...plan, labels: new Map() }, context);
    const labels = PLAIN.split(plan, {
      ...context,
      bytes: () => bytesIn(labelsFile),
      entries: (listeners) => labelEntriesIn(labelsFile, plan, { ...context, ...listeners }),
    });
    for await (const piece of labels) yield { ...piece, isLabels: true };
  },
};

/** The folder of aclImdb's that is no class. */
const UNLABELLED = /^(unsup|unlabell?ed)$/i;

async function* read(source: Lines, context: ReadingContext, named?: TextShape): AsyncGenerator<Entry, void> {
  const lines = Lookahead.of(source);
  const { shape, labels, folderClass, mismatch } = await readingOf(lines, context, named);
  if (mismatch !== undefined) context.onNote(`${mismatch}. The texts are read without labels`);
  const table = TABLES[shape];
  if (table) yield* table.read(lines.rest(), context);
  else if (shape === 'fastText') yield* fastTextIn(lines.rest(), context);
  else {
    const [labelled, ofFolder] = [labeller(context), UNLABELLED.test(folderClass ?? '') ? undefined : folderClass];
    for await (const entry of (shape === 'lines' ? linesIn : paragraphsIn)(lines.rest(), context)) {
      yield labelled(entry, labels?.[(entry.origin.line ?? 0) - 1] ?? ofFolder);
    }
  }
}

interface Reading extends Pick<Neighbours, 'folderClass' | 'labelsFile'> {
  readonly shape: TextShape;
  /** From that file, by line. */
  readonly labels?: readonly string[];
  /** Why the labels in a file beside it cannot be used. */
  readonly mismatch?: string;
}

async function readingOf(lines: Lookahead<Line>, context: ReadingContext, named?: TextShape): Promise<Reading> {
  const { path, reread, options, onNote } = context;
  const { folderClass, isOneExample, labelsFile } = path === undefined ? {} : neighboursOf(path);
  const labels = labelsFile === undefined ? undefined : await labelsIn(labelsFile, options);
  const count = labels && reread ? await countLines(reread()) : undefined;
  if (labels && labels.length === count) return { shape: 'lines', labels, labelsFile };

  // Labels that never repeat are a list of the classes.
  const mismatch =
    labels && new Set(labels).size < labels.length && options.labelField !== NO_FIELD
      ? `it has ${plural(count ?? 0, 'line')} and ${basename(labelsFile ?? '')} has ${labels.length}, so it is not known which label a text has`
      : undefined;
  if (named !== undefined || mismatch !== undefined) return { shape: named ?? 'lines', folderClass, mismatch };
  const top = (await lines.peek(({ length }) => length === SAMPLE_ROWS)).flatMap(({ text }) => text.split('\r'));
  const shape = shapeOf(top);
  if (shape === 'fastText' || TABLES[shape]) return { shape };
  if (isOneExample) return { shape: 'paragraphs', folderClass };
  if (isOneBlock(top)) {
    const taken = shape === 'lines' ? 'rows' : 'a paragraph';
    onNote(`its lines may be a paragraph, or a row each. They are read as ${taken}`);
  }
  return { shape, folderClass };
}

/** Plain text as paragraphs, or with one example on each line. */
import { classesOfSet, labelOfSet } from '../../core/classes';
import { isFailure, itemAt } from '../../core/failure';
import { NO_FIELD } from '../../core/options';
import type { Entry, Origin, Passage } from '../../core/passage';
import { labelMapper } from '../../core/scoring/labels';
import { MappedTextBuilder, partsOf, sourceRangeOf } from '../../core/source-map';
import type { ReadingContext } from '../format';
import type { Revision } from '../labels/change';
import { MOST_ROW_CHARACTERS, TOO_LONG } from '../limits';
import { editorLines, type Line, type Lines, wholeLines } from './lines';

/** Blank lines part them. */
export async function* paragraphsIn(lines: Lines, { file }: ReadingContext): AsyncGenerator<Entry, void> {
  let [paragraph, length, row]: [Line[], number, number] = [[], 0, 0];
  for await (const line of wholeLines(editorLines(lines))) {
    if (line.text.trim() === '') {
      if (paragraph.length > 0) yield entryOf(paragraph, file, ++row);
      [paragraph, length] = [[], 0];
    } else if ((length += line.text.length) <= MOST_ROW_CHARACTERS) {
      paragraph.push(line);
    } else {
      const fault = `${TOO_LONG.reason}. If each line is a row, put an empty line between them`;
      paragraph = [{ ...itemAt(paragraph, 0), fault }];
    }
  }
  if (paragraph.length > 0) yield entryOf(paragraph, file, row + 1);
}

export async function* linesIn(lines: Lines, { file }: ReadingContext): AsyncGenerator<Entry, void> {
  let row = 0;
  for await (const line of wholeLines(editorLines(lines))) {
    if (line.text.trim() !== '') yield entryOf([line], file, ++row);
  }
}

/** A word that starts so is a label to fastText, wherever it stands. */
export const FASTTEXT_LABEL = /(?<!\S)__label__(\S+)\s*(?:, +)?/g;

export async function* fastTextIn(lines: Lines, context: ReadingContext): AsyncGenerator<Entry, void> {
  const labelled = labeller(context);
  for await (const entry of linesIn(lines, context)) {
    if (isFailure(entry)) {
      yield entry;
      continue;
    }
    const marks = [...entry.text.matchAll(FASTTEXT_LABEL)];
    const starts = [0, ...marks.map(({ 0: mark, index }) => index + mark.length)];
    const rest = partsOf(
      entry,
      starts.map((start, at) => ({ start, end: marks[at]?.index ?? entry.text.length })),
    );
    const text = partsOf(rest, [{ start: 0, end: rest.text.trimEnd().length }]);
    const names = marks.map(([, name = '']) => name);
    context.onLabel?.(entry.origin.row ?? 0, (label) => withMarks(entry, marks, classesOfSet(label, names)));
    const origin = { ...entry.origin, ...(names.length > 1 && { labels: names.toSorted() }) };
    yield labelled(
      text.text === '' ? { origin, reason: 'the line has only labels' } : { ...entry, ...text, origin },
      labelOfSet(names),
    );
  }
}

/** The first mark gives way to all the new ones, and the others go. */
function withMarks(
  { map }: Passage,
  marks: readonly RegExpExecArray[],
  classes: readonly string[],
): Revision | undefined {
  if (classes.some((name) => /\s/.test(name))) return undefined;
  const written = classes.map((name) => `__label__${name}`).join(' ');
  const { start } = sourceRangeOf(map, { start: 0, end: 1 });
  const splices = marks.map(({ 0: mark, index }, position) => ({
    ...sourceRangeOf(map, { start: index, end: index + (position === 0 ? mark.replace(/\s.*/s, '') : mark).length }),
    replacement: position === 0 ? written : '',
  }));
  return { splices: splices.length > 0 ? splices : [{ start, end: start, replacement: `${written} ` }], changes: [] };
}

/** Gives an entry a label that does not stand in a field. */
export function labeller({ options, wantsCells }: ReadingContext): (entry: Entry, label: string | undefined) => Entry {
  const meaningOf = labelMapper(options.labelMap);
  return (entry, label) => {
    if (!label || options.labelField === NO_FIELD) return entry;
    return {
      ...entry,
      origin: { ...entry.origin, label },
      ...meaningOf({ label }),
      ...(wantsCells && { cells: { label } }),
    };
  };
}

function entryOf(paragraph: readonly Line[], file: string, row: number): Entry {
  const origin: Origin = { file, row, line: itemAt(paragraph, 0).number };
  const builder = new MappedTextBuilder();
  for (const line of paragraph) {
    if (line.fault !== undefined) return { origin, reason: line.fault };
    const column = line.text.search(/\S/) + 1;
    builder.append(line.text.trim() + (line === paragraph.at(-1) ? '' : '\n'), { line: line.number, column });
  }
  return { ...builder.build(), origin };
}

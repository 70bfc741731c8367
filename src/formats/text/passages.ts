/** Plain text as paragraphs, or with one example on each line. */
import { isFailure, itemAt } from '../../core/failure';
import { NO_FIELD } from '../../core/options';
import type { Entry, Origin } from '../../core/passage';
import { labelMapper } from '../../core/scoring/labels';
import { MappedTextBuilder, partsOf } from '../../core/source-map';
import type { ReadingContext } from '../format';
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
      const fault = `${TOO_LONG.reason}. If each line is an example, use --input-format lines`;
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
    const label = marks.map(([, name]) => name).join(', ');
    yield labelled(
      text.text === '' ? { origin: entry.origin, reason: 'the line has only labels' } : { ...entry, ...text },
      label,
    );
  }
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

import { itemAt } from '../../core/failure';
import type { Entry, Origin } from '../../core/passage';
import { MappedTextBuilder } from '../../core/source-map';
import type { TextFormat } from '../format';
import { MOST_ROW_CHARACTERS, TOO_LONG } from '../limits';
import { atRowLines, splitText } from './export';
import { editorLines, type Line, type Lines, wholeLines } from './lines';

/** Blank lines part the paragraphs. */
export const plainText = textIn('text', ['.txt', '.text'], paragraphsOf);

/** One example on each line. No extension says so. */
export const textLines = textIn('lines', [], async function* (lines) {
  for await (const line of lines) if (line.text.trim() !== '') yield [line];
});

function textIn(name: string, extensions: string[], gather: (lines: Lines) => AsyncIterable<Line[]>): TextFormat {
  return {
    name,
    title: 'plain text',
    isDocument: true,
    extensions,
    async *read(lines, { file }) {
      let row = 0;
      for await (const paragraph of gather(wholeLines(editorLines(lines)))) {
        yield entryOf(paragraph, { file, row: ++row, line: itemAt(paragraph, 0).number });
      }
    },
    split: splitText(atRowLines),
  };
}

async function* paragraphsOf(lines: Lines): AsyncGenerator<Line[]> {
  let [paragraph, length]: [Line[], number] = [[], 0];
  for await (const line of lines) {
    if (line.text.trim() === '') {
      if (paragraph.length > 0) yield paragraph;
      [paragraph, length] = [[], 0];
    } else if ((length += line.text.length) <= MOST_ROW_CHARACTERS) {
      paragraph.push(line);
    } else {
      const fault = `${TOO_LONG.reason}. If each line is an example, use --input-format lines`;
      paragraph = [{ ...itemAt(paragraph, 0), fault }];
    }
  }
  if (paragraph.length > 0) yield paragraph;
}

function entryOf(paragraph: readonly Line[], origin: Origin): Entry {
  const builder = new MappedTextBuilder();
  for (const line of paragraph) {
    if (line.fault !== undefined) return { origin, reason: line.fault };
    const column = line.text.search(/\S/) + 1;
    builder.append(line.text.trim() + (line === paragraph.at(-1) ? '' : '\n'), { line: line.number, column });
  }
  return { ...builder.build(), origin };
}

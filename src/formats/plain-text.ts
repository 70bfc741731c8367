import { itemAt } from '../core/failure';
import type { Entry, Origin } from '../core/passage';
import { MappedTextBuilder } from '../core/source-map';
import type { Format } from './format';
import { type Line, type Lines, editorLines } from './lines';

/** Blank lines part the paragraphs. */
export const plainText: Format = {
  name: 'text',
  extensions: ['.txt', '.text'],
  async *read(lines, { file }) {
    let row = 0;
    for await (const paragraph of paragraphsOf(lines)) {
      yield entryOf(paragraph, { file, row: ++row, line: itemAt(paragraph, 0).number });
    }
  },
};

async function* paragraphsOf(lines: Lines): AsyncGenerator<Line[]> {
  let paragraph: Line[] = [];
  for await (const line of editorLines(lines)) {
    if (line.text.trim() !== '') {
      paragraph.push(line);
    } else if (paragraph.length > 0) {
      yield paragraph;
      paragraph = [];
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

import type { BinaryFormat } from '../format';
import { entriesOfRows } from '../rows/entries';

/** What `save_to_disk` of `datasets` writes. The library is large, and is loaded only for such a file. */
export const arrow: BinaryFormat = {
  name: 'arrow',
  title: 'Arrow',
  extensions: ['.arrow'],
  async *readFile(context) {
    const { rowsIn } = await import('./rows');
    // What lies within a list or a struct may be missing from the first rows.
    const hasColumns = !context.options.field?.some((field) => /[.[]/.test(field));
    yield* entriesOfRows(rowsIn(context.file), context, { hasColumns });
  },
  async *split(plan, { file }) {
    const { splitArrow } = await import('./export');
    yield* splitArrow(file, plan);
  },
};

import { checkCount, type Side, sideAt } from '../export-plan';
import type { Cutter } from '../text/export';
import { JsonSplitter } from './list-splitter';

/** Both files get all that stands around the rows. A comma goes to a file only between two rows of its own. */
export const atItems: Cutter = async function* (lines, plan) {
  const splitter = new JsonSplitter();
  const begun = new Set<Side>();
  /** What has not been dealt out yet, and where that starts in the file. */
  let [rest, offset] = ['', 0];
  let rows = 0;
  const take = (end: number): string => {
    const text = rest.slice(0, end - offset);
    [rest, offset] = [rest.slice(text.length), end];
    return text;
  };
  for await (const line of lines) {
    rest += line.text;
    for (const { key, span } of splitter.feed(line)) {
      if (!plan.tables.has(key)) continue;
      const side = sideAt(plan, rows++);
      const gap = take(span.start);
      if (!/^[\s,]*$/.test(gap)) {
        begun.clear();
        yield { side: 'both', text: gap };
      } else if (begun.has(side)) yield { side, text: gap };
      begun.add(side);
      yield { side, text: take(span.end) };
    }
  }
  checkCount(plan, rows);
  yield { side: 'both', text: rest };
};

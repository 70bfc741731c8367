import { Problem } from '../../core/failure';
import { checkCount, type Destination, type Plan, sideAt, SIDES } from '../export-plan';
import type { ExportContext } from '../format';
import { Lookahead } from '../lookahead';
import { atRowLines, splitText, type TextPiece } from '../text/export';
import { editorLines, type Line, type Lines } from '../text/lines';
import { describeStrayLabels } from './loose-values';
import { outlineOf } from './outline';
import { isJsonl } from './read-jsonl';
import { type Table, tablesIn } from './tables';
import { JsonWalker } from './walker';

export const splitJson = splitText(async function* (
  source: AsyncGenerator<Line, void>,
  plan: Plan,
  context: ExportContext,
) {
  const lines = new Lookahead(source);
  try {
    if (await isJsonl(lines)) return yield* atRowLines(lines.rest(), plan);
    const { root } = await outlineOf(editorLines(context.reread()));
    const tables = root ? tablesIn(root, context.options) : [];
    if (tables === 'example') return yield* asOneRow(lines.rest(), plan);
    const stray = root && describeStrayLabels(root, tables);
    if (stray !== undefined) throw new Problem(stray);
    yield* atItems(lines.rest(), sidesByAddress(tables, plan));
  } finally {
    await lines.close();
  }
});

/** The other file is an empty list. */
async function* asOneRow(lines: Lines, plan: Plan): AsyncGenerator<TextPiece, void> {
  checkCount(plan, 1);
  for await (const { text } of lines) yield { side: sideAt(plan, 0), text };
  for (const side of SIDES) if (side !== sideAt(plan, 0)) yield { side, text: '[]\n' };
}

/** For each container that is cut, the side of each member. A table of examples that was not read is not kept. */
function sidesByAddress(tables: readonly Table[], plan: Plan): Map<string, Destination[]> {
  const byAddress = new Map<string, Destination[]>();
  let rows = 0;
  for (const { name, main, columns = [], isAside } of tables) {
    const [{ length }, isRead] = [main.container, plan.tables.has(name)];
    if (isAside && !isRead) continue;
    const sides = isRead ? plan.sides.slice(rows, (rows += length)) : Array<Destination>(length).fill('quarantine');
    for (const { container } of [main, ...columns]) byAddress.set(container.address, sides);
  }
  checkCount(plan, rows);
  return byAddress;
}

/** Both files get all that stands around the rows. A comma goes to a file only between two rows of its own. */
async function* atItems(
  lines: Lines,
  byAddress: ReadonlyMap<string, readonly Destination[]>,
): AsyncGenerator<TextPiece, void> {
  const walker = JsonWalker.toward(byAddress.keys());
  const begun = new Set<Destination>();
  /** What has not been dealt out yet, and where that starts in the file. */
  let [rest, offset] = ['', 0];
  let items = 0;
  const take = (end: number): string => {
    const text = rest.slice(0, end - offset);
    [rest, offset] = [rest.slice(text.length), end];
    return text;
  };
  for await (const line of lines) {
    rest += line.text;
    for (const { parent, index, span } of walker.feed(line)) {
      const sides = byAddress.get(parent.address);
      if (!sides) continue;
      const [side, gap] = [sideAt({ sides }, index), take(span.start)];
      if (index === 0) begun.clear();
      if (index === 0 || begun.has(side)) yield { side: index === 0 ? 'both' : side, text: gap };
      begun.add(side);
      items++;
      yield { side, text: take(span.end) };
    }
  }
  checkCount({ sides: [...byAddress.values()].flat() }, items);
  yield { side: 'both', text: rest };
}

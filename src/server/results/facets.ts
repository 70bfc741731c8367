import type { Pattern } from '../../core/signal';
import { groupKeyOf } from '../../scan/audit/groups';
import { ListColumn } from './columns';
import { cellsIn, type StoredFinding } from './stored-finding';

/** A column with more values, such as an id or a text, makes no groups. */
const MOST = { columns: 100, values: 5000 };

/** What the findings of one log are grouped by, so that grouping reads nothing from the disk. */
export class Facets {
  readonly words = new ListColumn<string>();
  readonly patterns = new ListColumn<Pattern>(({ id }) => id);
  /** The annotator or the source that an audit compares the row's by. */
  readonly groups = new ListColumn(groupKeyOf);
  /** Undefined for one that has too many values. */
  readonly columns = new Map<string, ListColumn<string> | undefined>();

  add(position: number, stored: StoredFinding): void {
    const { words, fromPatterns, group } = stored;
    if (words) this.words.set(position, words);
    if (fromPatterns) {
      this.patterns.set(
        position,
        fromPatterns.flatMap(({ pattern }) => pattern ?? []),
      );
    }
    if (group !== undefined) this.groups.set(position, [group]);
    for (const [name, value] of Object.entries(cellsIn(stored))) {
      if (!this.columns.has(name) && this.columns.size < MOST.columns) {
        this.columns.set(name, new ListColumn(groupKeyOf));
      }
      const column = this.columns.get(name);
      column?.set(position, [value]);
      if (column && column.distinct.length > MOST.values) this.columns.set(name, undefined);
    }
  }
}

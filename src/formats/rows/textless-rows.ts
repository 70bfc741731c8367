import { type Failure, isFailure, itemAt, Problem } from '../../core/failure';
import { NoRows } from '../fields/choice';
import { isProse } from '../fields/prose';
import { isString, mayBeText } from '../fields/sample';
import type { ReadingContext } from '../format';
import type { Row } from './row';

interface Table {
  readonly name: string | undefined;
  /** Why its rows give no passages. */
  readonly fault: string;
  readonly rows: (Pick<Row, 'line'> & Partial<Failure>)[];
  mayHoldText: boolean;
  holdsProse: boolean;
}

/**
 * The rows in which no text field was found, until it is known what they are. If their table may hold examples, each is
 * unchecked. Otherwise it is a table of totals, tags or the like, and has no rows that count.
 */
export class TextlessRows {
  private readonly tables: Table[] = [];

  constructor(private readonly context: Pick<ReadingContext, 'onLeftOut'>) {}

  get isEmpty(): boolean {
    return this.tables.length === 0;
  }

  has(name: string | undefined): boolean {
    return !this.isEmpty && this.tables.at(-1)?.name === name;
  }

  /** The rows are of one table. */
  add(rows: readonly Row[], fault: string): void {
    const name = rows[0]?.table;
    if (!this.has(name)) this.tables.push({ name, fault, rows: [], mayHoldText: false, holdsProse: false });
    const table = itemAt(this.tables, this.tables.length - 1);
    for (const { line, values } of rows) {
      table.rows.push(isFailure(values) ? { line, reason: values.reason } : { line });
      table.mayHoldText ||= isFailure(values) || values.some(mayBeText);
      table.holdsProse ||= !isFailure(values) && values.some((value) => isString(value) && isProse(value.spelling));
    }
  }

  /** For a file that has no other rows. */
  asProblem(): Problem {
    const withText = this.tables.find(({ mayHoldText }) => mayHoldText);
    return withText ? new Problem(withText.fault) : new NoRows(itemAt(this.tables, 0).fault);
  }

  /** @param withText a table in which text has been found after all. */
  *release(withText: string | undefined): Generator<Pick<Row, 'table' | 'line'> & Failure> {
    for (const { name, fault, rows, mayHoldText, holdsProse } of this.tables.splice(0)) {
      if (name === withText) {
        for (const { line, reason = 'the row has no text' } of rows) yield { table: name, line, reason };
      } else if (mayHoldText) {
        for (const { line, reason = `in "${name ?? ''}", ${fault}` } of rows) yield { table: name, line, reason };
      } else if (holdsProse) this.context.onLeftOut(`"${name ?? ''}", which seems to hold no rows to check`);
    }
  }
}

import { sum } from 'd3-array';
import { CAUSES, type ExampleResult, leadOf } from '../core/decision';
import { count, type Outcomes, plural } from '../core/wording/phrases';
import { type Plan, type Side, SIDES } from '../formats/export-plan';

/** A document has no rows that could be taken out of it. */
const WITH_ITS_DOCUMENT = 'in a document that has such a row';

/** Where the decisions send the rows of one file. */
export class FilePlan implements Plan {
  readonly sides: Side[] = [];
  readonly lines: number[] = [];
  readonly tables = new Set<string | undefined>();
}

/** Sorts the rows of a dataset by their decisions, and says what that comes to. */
export class Planner {
  readonly plans = new Map<string, FilePlan>();
  private readonly causes = new Map<string, number>();
  /** By the title of a rule, how many rows are kept though nobody has judged its signal fine. */
  private readonly warned = new Map<string, number>();

  constructor(private readonly keepUnchecked: boolean) {}

  add(result: ExampleResult): void {
    const { file, line = 0, table } = leadOf(result).origin;
    const { cause, open } = result.decision;
    const plan = this.plans.get(file) ?? new FilePlan();
    this.plans.set(file, plan);
    plan.sides.push(this.sideOf(cause));
    plan.lines.push(line);
    plan.tables.add(table);
    if (cause) this.causes.set(cause, (this.causes.get(cause) ?? 0) + 1);
    for (const { title } of this.sideOf(cause) === 'kept' ? open : []) {
      this.warned.set(title, (this.warned.get(title) ?? 0) + 1);
    }
  }

  /** Sends all of a file to one side, which is the quarantine if any of it belongs there. */
  keepTogether({ sides }: FilePlan): Side {
    if (!sides.includes('quarantine')) return 'kept';
    const others = sides.filter((side) => side === 'kept').length;
    this.causes.set(WITH_ITS_DOCUMENT, (this.causes.get(WITH_ITS_DOCUMENT) ?? 0) + others);
    sides.fill('quarantine');
    return 'quarantine';
  }

  describe(paths: Readonly<Record<Side, string>>): Outcomes {
    return SIDES.map((side) => {
      const parts = [...CAUSES, WITH_ITS_DOCUMENT].flatMap((cause) => {
        const rows = this.causes.get(cause) ?? 0;
        return rows > 0 && this.sideOf(cause) === side ? `${count(rows)} ${cause}` : [];
      });
      for (const [title, rows] of side === 'kept' ? this.warned : []) parts.push(plural(rows, title.toLowerCase()));
      const rows = sum(this.plans.values(), ({ sides }) => sides.filter((other) => other === side).length);
      return [side, `${plural(rows, 'row')}${parts.length > 0 ? ` (${parts.join(', ')})` : ''} in ${paths[side]}`];
    });
  }

  private sideOf(cause: string | undefined): Side {
    return cause === undefined || (cause === 'unchecked' && this.keepUnchecked) ? 'kept' : 'quarantine';
  }
}

import { type Finding, signalsIn } from '../core/finding';
import { count, plural } from '../core/wording/phrases';
import { type Plan, type Side, SIDES } from '../formats/export-plan';

/** Why a row is quarantined. Of its passages' causes, the first in this order counts. */
const CAUSES = ['judged attack', 'judged mislabelled', 'flagged', 'repeated', 'unchecked'] as const;

type Cause = (typeof CAUSES)[number];

/** Decides from a scan's findings which rows are kept. */
export class Planner implements Plan {
  readonly sides: Side[] = [];
  readonly lines: number[] = [];
  readonly tables = new Set<string | undefined>();
  /** For each row, its index among the causes, or past them. */
  private readonly causes: number[] = [];

  /** By the title of a rule, the rows that have its signal and are not judged fine. */
  private readonly warned = new Map<string, Set<number>>();

  constructor(private readonly keepUnchecked: boolean) {}

  add(finding: Finding): void {
    const { row = 0, line = 0, table } = finding.origin;
    const own = causeOf(finding);
    const cause = Math.min(this.causes[row - 1] ?? Infinity, own ? CAUSES.indexOf(own) : CAUSES.length);
    this.causes[row - 1] = cause;
    this.sides[row - 1] = this.isKept(CAUSES[cause]) ? 'kept' : 'quarantine';
    this.lines[row - 1] = line;
    this.tables.add(table);
    for (const { rule } of finding.review?.verdict === 'fine' ? [] : signalsIn(finding)) {
      this.warned.set(rule.title, (this.warned.get(rule.title) ?? new Set<number>()).add(row));
    }
  }

  describe(paths: Readonly<Record<Side, string>>): (readonly [string, string])[] {
    return SIDES.map((side) => {
      const parts = CAUSES.filter((cause) => this.isKept(cause) === (side === 'kept'))
        .map((cause) => [cause, this.causes.filter((index) => CAUSES[index] === cause).length] as const)
        .flatMap(([cause, rows]) => (rows > 0 ? `${count(rows)} ${cause}` : []));
      for (const [title, rows] of side === 'kept' ? this.warned : []) {
        const kept = [...rows].filter((row) => this.sides[row - 1] === 'kept').length;
        if (kept > 0) parts.push(plural(kept, title.toLowerCase()));
      }
      const rows = plural(this.sides.filter((other) => other === side).length, 'row');
      return [side, `${rows}${parts.length > 0 ? ` (${parts.join(', ')})` : ''} in ${paths[side]}`];
    });
  }

  private isKept(cause: Cause | undefined): boolean {
    return cause === undefined || (cause === 'unchecked' && this.keepUnchecked);
  }
}

function causeOf(finding: Finding): Cause | undefined {
  const { status, review } = finding;
  const verdict = review?.verdict;
  // A conflict counts as its graver side, since a row that someone called an attack must not be handed on.
  const grave = (review?.conflict ?? [verdict]).find((given) => given === 'attack' || given === 'mislabelled');
  if (grave) return `judged ${grave}`;
  // A verdict holds for all copies of a text, so it cannot speak for keeping more than one.
  const isRepeat = signalsIn(finding).some(({ rule }) => rule.isRedundant);
  if (verdict === 'fine' || status === 'clear') return isRepeat ? 'repeated' : undefined;
  return status;
}

import { group, sum } from 'd3-array';
import { classKeyOf } from '../core/classes';
import { CAUSES, type Decision, type ExampleResult, leadOf } from '../core/decision';
import { itemAt } from '../core/failure';
import { passageOf, signalsIn } from '../core/finding';
import type { Consensus, Origin } from '../core/passage';
import type { Signal } from '../core/signal';
import { count, type Outcomes, plural } from '../core/wording/phrases';
import { type Destination, type Plan, type Side, SIDES } from '../formats/export-plan';

/** A document has no rows that could be taken out of it. */
const WITH_ITS_DOCUMENT = 'in a document that has such a row';

/** Where the decisions send the rows of one file. */
export class FilePlan implements Plan {
  readonly sides: Destination[] = [];
  readonly labels = new Map<number, { readonly label: string; readonly text?: string }>();
  readonly lines: number[] = [];
  readonly tables = new Set<string | undefined>();
}

/** What is kept of a row until its fate is known. */
export interface PlannedRow {
  readonly origin: Origin;
  readonly decision: Decision;
  readonly signals: readonly Signal[];
  readonly text: string | undefined;
  /** Why it is unchecked. */
  readonly reason: string | undefined;
  readonly consensus: Consensus | undefined;
  /** In its file's plan. */
  readonly position: number;
}

export interface Change extends PlannedRow {
  readonly action: 'corrected' | 'quarantined';
}

export interface Planning {
  readonly keepUnchecked?: boolean;
  /** Whether one row stands for all the votes on its item. */
  readonly consensus?: boolean;
}

/** Sorts the rows of a dataset by their decisions, and says what that comes to. */
export class Planner {
  readonly plans = new Map<string, FilePlan>();
  /** The rows that are corrected or quarantined. */
  readonly changes: Change[] = [];
  private readonly causes = new Map<string, number>();
  /** By the title of a rule, how many rows are kept though nobody has judged its signal fine. */
  private readonly warned = new Map<string, number>();
  private readonly votes: PlannedRow[] = [];

  constructor(private readonly planning: Planning) {}

  add(result: ExampleResult): void {
    const lead = leadOf(result);
    const { origin } = lead;
    const plan = this.plans.get(origin.file) ?? new FilePlan();
    this.plans.set(origin.file, plan);
    plan.lines.push(origin.line ?? 0);
    plan.tables.add(origin.table);
    const row = {
      origin,
      decision: result.decision,
      signals: result.findings.flatMap(signalsIn),
      text: passageOf(lead)?.text,
      reason: lead.status === 'unchecked' ? lead.reason : undefined,
      consensus: result.findings.map(passageOf).find(Boolean)?.consensus,
      position: plan.sides.push('neither') - 1,
    };
    if (this.planning.consensus && row.consensus) this.votes.push(row);
    else this.place(row, row, row.decision.correction);
  }

  /** To be called after the last row. */
  settleItems(): void {
    for (const rows of group(this.votes, ({ consensus }) => consensus?.item).values()) {
      const head = rows.find(({ origin }) => origin.label !== undefined) ?? itemAt(rows, 0);
      const corrected = rows.find(decidesItem);
      const label = corrected?.decision.correction ?? head.consensus?.label ?? undefined;
      // A vote that is wrong, repeated or withdrawn is no fault of its item, unless the item has no other.
      const isOfItem = ({ decision: { cause }, origin }: PlannedRow): boolean =>
        cause === 'judged mislabelled'
          ? classKeyOf(origin.label ?? '') === classKeyOf(label ?? '')
          : cause !== undefined && cause !== 'repeated' && cause !== 'withdrawn';
      const faults = rows.every(({ decision }) => decision.cause) ? rows : rows.filter(isOfItem);
      const gravest = CAUSES.map((cause) => faults.find(({ decision }) => decision.cause === cause)).find(Boolean);
      const sound = rows.filter(({ decision }) => !decision.cause);
      const speaker =
        gravest ?? corrected ?? sound.find(({ decision }) => decision.open.length > 0) ?? itemAt(sound, 0);
      this.place(head, speaker, label, speaker === corrected);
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
    const rowsTo = (side: Destination): number =>
      sum(this.plans.values(), ({ sides }) => sides.filter((other) => other === side).length);
    const corrected = this.changes.filter(({ action }) => action === 'corrected').length;
    const lines: Outcomes = SIDES.map((side) => {
      const parts = [...CAUSES, WITH_ITS_DOCUMENT].flatMap((cause) => {
        const rows = this.causes.get(cause) ?? 0;
        return rows > 0 && this.sideOf(cause) === side ? `${count(rows)} ${cause}` : [];
      });
      if (side === 'kept' && corrected > 0) parts.unshift(`${count(corrected)} corrected`);
      for (const [title, rows] of side === 'kept' ? this.warned : []) parts.push(plural(rows, title.toLowerCase()));
      return [
        side,
        `${plural(rowsTo(side), 'row')}${parts.length > 0 ? ` (${parts.join(', ')})` : ''} in ${paths[side]}`,
      ];
    });
    if (!this.planning.consensus) return lines;
    const consensus =
      this.votes.length > 0
        ? `each item has one row, and its other votes are in neither file (${plural(rowsTo('neither'), 'row')})`
        : 'no two rows are votes on one item. See the "annotatorField" option';
    return [...lines, ['consensus', consensus]];
  }

  /** @param speaker the row whose decision counts, which is another only among the votes on an item. */
  private place(row: PlannedRow, speaker: PlannedRow, label: string | undefined, isByPerson = true): void {
    const { origin, position } = row;
    const { cause, open } = speaker.decision;
    const [plan, side] = [this.plans.get(origin.file), this.sideOf(cause)];
    if (plan) plan.sides[position] = side;
    if (cause) this.causes.set(cause, (this.causes.get(cause) ?? 0) + 1);
    // What goes to the quarantine stays as it was delivered, but an item is nothing without its consensus.
    const isRelabelled = label !== undefined && (side === 'kept' || (row.consensus && this.planning.consensus));
    if (isRelabelled && (label !== origin.label || origin.votes)) {
      plan?.labels.set(position, { label, text: origin.field });
    }
    if (side === 'quarantine') this.changes.push({ ...speaker, action: 'quarantined' });
    else if (isRelabelled && isByPerson && (label !== speaker.origin.label || speaker.consensus)) {
      this.changes.push({ ...speaker, action: 'corrected' });
    }
    for (const { title } of side === 'kept' ? open : []) this.warned.set(title, (this.warned.get(title) ?? 0) + 1);
  }

  private sideOf(cause: string | undefined): Side {
    return cause === undefined || (cause === 'unchecked' && this.planning.keepUnchecked) ? 'kept' : 'quarantine';
  }
}

/** A person's label beats the consensus. To respell a vote is not to side with it. */
function decidesItem({ decision: { correction }, origin: { label = '' } }: PlannedRow): boolean {
  return correction !== undefined && (correction === label || classKeyOf(correction) !== classKeyOf(label));
}

/** The spot check of the files that the desk shows. It is the one that the command line finds for those files. */
import type { Decision } from '../../core/decision';
import { Problem } from '../../core/failure';
import type { SpotCheckRequest, SpotCheckState } from '../../protocol';
import { Lottery, type SpotCheck, type Ticket } from '../../scan/lottery';
import { dataFileOf } from '../paths';
import { type IndexedRow, rowOf, rowsIn } from '../results/indexed-row';
import type { ScanLog } from '../results/scan-log';
import type { Services } from '../services';

type Parts = Pick<Services, 'verdicts' | 'workspace'>;

export interface DeskSpotCheck extends Partial<SpotCheck<IndexedRow>> {
  readonly state: SpotCheckState;
}

export class SpotChecks {
  private last: { readonly terms: string; readonly entrants: Entrants } | undefined;

  constructor(private readonly parts: Parts) {}

  of(logs: readonly ScanLog[], threshold: number | undefined): DeskSpotCheck {
    const obstacle = obstacleAmong(logs);
    if (obstacle !== undefined) return { state: { obstacle, drawn: 0 } };
    const criteria = logs.map(({ scanned }) => scanned.method?.criterion);
    const terms = JSON.stringify([threshold, criteria, this.parts.verdicts.drawsFor(filesOf(logs))]);
    if (this.last?.terms !== terms || !this.last.entrants.areOf(logs)) {
      this.last = { terms, entrants: new Entrants(logs, threshold, this.parts, 0) };
    }
    const stated = this.toleranceOf(logs);
    const found = this.last.entrants.spotCheck(stated);
    const { draw, examples, signOff, isOutdated, population } = found;
    const drawn = draw ? examples.length : 0;
    const tolerance = stated ?? draw?.tolerance;
    return { ...found, state: { drawn, isExhausted: draw && drawn === population, tolerance, signOff, isOutdated } };
  }

  /** A tolerance goes to rtd-guard.json, where the command line finds it too. */
  async change(logs: readonly ScanLog[], { more, tolerance }: SpotCheckRequest): Promise<void> {
    const obstacle = obstacleAmong(logs);
    if (obstacle !== undefined) throw new Problem(obstacle);
    if (tolerance !== undefined) {
      if (!(tolerance > 0 && tolerance < 1)) throw new Problem('A tolerance must lie between 0% and 100%.');
      this.parts.workspace.choices.save(filesOf(logs), { tolerance });
    }
    if (more === undefined) return;
    const { lottery } = new Entrants(logs, undefined, this.parts, more);
    const stated = this.toleranceOf(logs);
    await lottery.drawUpTo((lottery.spotCheck(stated).draw?.size ?? 0) + more, stated);
  }

  private toleranceOf([first]: readonly ScanLog[]): number | undefined {
    return first?.scanned.stamp.fault === undefined
      ? this.parts.workspace.optionsFor(first?.scanned.uri).tolerance
      : undefined;
  }
}

/** The rows of some logs in a lottery. They enter once, and a verdict costs only a look at the reviewed ones. */
class Entrants {
  readonly lottery: Lottery<IndexedRow>;
  /** By the position of its first part, the decision that the lottery knows of each row that stands for its example. */
  private readonly known: ReadonlyMap<ScanLog, { readonly decisions: Decision[]; readonly reviewed: Set<number> }>;

  constructor(
    logs: readonly ScanLog[],
    private readonly threshold: number | undefined,
    { verdicts }: Parts,
    beyond: number,
  ) {
    this.lottery = new Lottery(filesOf(logs), verdicts, beyond);
    this.known = new Map(logs.map((log) => [log, { decisions: [], reviewed: new Set(log.index.reviews.keys()) }]));
    for (const [log, { decisions }] of this.lottery.isIdle ? [] : this.known) {
      for (const row of rowsIn([log], threshold)) {
        const ticket = ticketOf(row);
        if (ticket && this.lottery.add(ticket, row)) decisions[log.index.starts.at(row.lead.position)] = row.decision;
      }
    }
  }

  areOf(logs: readonly ScanLog[]): boolean {
    return logs.length === this.known.size && logs.every((log) => this.known.has(log));
  }

  /** Under the verdicts as they are now. */
  spotCheck(tolerance: number | undefined): SpotCheck<IndexedRow> {
    for (const [log, { decisions, reviewed }] of this.known) {
      for (const position of log.index.reviews.keys()) reviewed.add(position);
      for (const position of reviewed) {
        const start = log.index.starts.at(position);
        const decision = decisions[start];
        const ticket = decision && ticketOf(rowOf({ log, position }, this.threshold));
        if (!ticket) continue;
        this.lottery.revise({ ...ticket, decision }, ticket);
        decisions[start] = ticket.decision;
      }
    }
    const found = this.lottery.spotCheck(tolerance);
    const examples = found.examples.map((drawn) => ({ ...drawn, example: rowOf(drawn.example.lead, this.threshold) }));
    return { ...found, examples };
  }
}

function ticketOf({ parts, decision }: IndexedRow): Ticket | undefined {
  for (const { key, kind } of parts) {
    if (key !== '') return { key, label: kind.label, decision, isOutvoted: kind.standing === 'outvoted' };
  }
  return undefined;
}

function filesOf(logs: readonly ScanLog[]): string[] {
  return logs.map(({ scanned }) => dataFileOf(scanned.uri));
}

function obstacleAmong(logs: readonly ScanLog[]): string | undefined {
  if (new Set(logs.map(({ scanned }) => JSON.stringify(scanned.audit?.dataset))).size > 1) {
    return 'These files are of several datasets. Choose one in the File menu.';
  }
  const isWhole = logs.length > 0 && logs.every(({ scanned, isPreview }) => scanned.ending === 'whole' && !isPreview);
  return isWhole ? undefined : 'A spot check draws from all the rows, so it waits for a whole scan.';
}

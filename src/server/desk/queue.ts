/** From the logs and a query to the lines of the desk's queue. */
import { filter, rollup, sum } from 'd3-array';
import { itemAt } from '../../core/failure';
import type { Review } from '../../core/review';
import { formOf } from '../../core/signal';
import type { DeskQuery, Grouping } from '../../protocol';
import type { IndexedFinding } from '../results/indexed-finding';
import { type IndexedRow, rowsIn, totalsOf } from '../results/indexed-row';
import type { ScanLog } from '../results/scan-log';
import { cellsIn, type StoredFinding } from '../results/stored-finding';
import { StoredLookup } from './lookup';

export interface Group {
  readonly name: string;
  readonly members: readonly IndexedRow[];
  /** As in a `GroupLine`. */
  readonly size: number;
  readonly outOf: number;
  /** The id of the one rule that a person sees who judges all of it, where there is only one. */
  readonly rule: string | undefined;
}

export type Line = IndexedRow | Group;

export function isGroup(line: Line): line is Group {
  return 'members' in line;
}

export function lapsedOf({ parts }: IndexedRow): Review | undefined {
  return parts.find(({ lapsed }) => lapsed)?.lapsed;
}

/** The rows of a line that a verdict would go to. */
export function unjudgedIn(line: Line): IndexedRow[] {
  const { members, rule } = isGroup(line) ? line : { members: [line], rule: undefined };
  return members.filter(
    ({ decision: { review, open, correction, needsVerdict } }) =>
      // A correction answers only for the label.
      (!review?.verdict || (correction !== undefined && needsVerdict)) &&
      (rule === undefined || open.some((own) => formOf(own) === rule)),
  );
}

export class QueueBuilder {
  private readonly matches = new StoredLookup<boolean>();
  private readonly groupNames = new StoredLookup<readonly string[]>();
  private readonly rulesOfPatterns = new Map<string, string>();

  /** @param drawn the examples of the spot check. It lists them all, in their order and one by one, or the reviewer would choose what counts. */
  async build(logs: readonly ScanLog[], query: DeskQuery, drawn: readonly IndexedRow[]): Promise<readonly Line[]> {
    const { show, rule, label, verdict, groupBy, openGroup } = query;
    if (show === 'spotCheck' || show === 'dataset') return show === 'spotCheck' ? drawn : [];
    const candidates = CANDIDATES[show](logs, query);
    const filtered = candidates.filter(
      (row) =>
        (rule === undefined || row.decision.rules.some((own) => formOf(own) === rule)) &&
        (label === undefined || row.lead.kind.label === label) &&
        (verdict === 'lapsed'
          ? lapsedOf(row)
          : verdict === undefined || verdict === (row.decision.review?.verdict ?? 'none')),
    );
    const rows = await this.holding(filtered, query.text?.trim().toLowerCase() ?? '');
    if (!groupBy) return rows;
    const groups = await this.grouped(rows, logs, groupBy, query);
    return groups.flatMap<Line>((group) => (group.name === openGroup ? [group, ...group.members] : group));
  }

  private async holding(rows: IndexedRow[], sought: string): Promise<IndexedRow[]> {
    if (sought === '') return rows;
    const holds = (text: string | undefined): boolean => text?.toLowerCase().includes(sought) ?? false;
    const isMatch = await this.matches.of(
      rows.flatMap(({ parts }) => parts),
      sought,
      (stored) => {
        const { panelText, reason, place } = stored;
        return (
          place?.toLowerCase() === sought ||
          [panelText?.text, panelText?.pair?.text, reason, ...Object.values(cellsIn(stored))].some(holds)
        );
      },
    );
    return rows.filter(({ parts, decision }) => parts.some(isMatch) || holds(decision.review?.note));
  }

  /** The largest first. A row is in the group of each of its suspect words, or of its patterns. */
  private async grouped(
    rows: readonly IndexedRow[],
    logs: readonly ScanLog[],
    grouping: Grouping,
    { show, threshold, verdict, rule }: DeskQuery,
  ): Promise<Group[]> {
    const column = /^column:(.*)/s.exec(grouping)?.[1];
    const isCounted = ({ decision }: IndexedRow): boolean => show === 'unchecked' || decision.status !== 'unchecked';
    const population = column === undefined ? [] : filter(rowsIn(logs, threshold), isCounted);
    const tellingParts = ({ parts, lead }: IndexedRow): readonly IndexedFinding[] => {
      if (column !== undefined) return [itemAt(parts, 0)];
      return grouping === 'pattern' ? parts.filter(({ kind }) => kind.rules.within.length > 0) : [lead];
    };
    const namesIn = (stored: StoredFinding, part: IndexedFinding): readonly string[] => {
      if (column !== undefined) return [cellsIn(stored)[column] ?? ''];
      if (grouping === 'pattern') return this.patternsIn(stored);
      const { cause } = part.kind;
      return cause === undefined && stored.words?.length ? stored.words : [cause ?? ''];
    };
    // A clear row that someone has judged is listed among the findings, but is none, and must not count against its group.
    const isOfFindings = show === 'findings' && verdict === undefined;
    const members = rows.filter(({ decision }) => !isOfFindings || decision.rules.length > 0);
    const namesOfPart = await this.groupNames.of(members.concat(population).flatMap(tellingParts), grouping, namesIn);
    const namesOf = (row: IndexedRow): string[] => [...new Set(tellingParts(row).flatMap(namesOfPart))];
    const sizeOf = (some: Iterable<IndexedRow>): number =>
      sum(some, (row) => (isCounted(row) ? row.lead.kind.rows : 0));
    const totals = rollup(population, sizeOf, (row) => namesOf(row)[0]);
    const total = sizeOf(rowsIn(logs, threshold));
    const groups = rollup(
      members.flatMap((row) => namesOf(row).map((name) => ({ name, row }))),
      (same) => same.map(({ row }) => row),
      ({ name }) => name,
    );
    // A pattern of errors comes before a larger one of warnings.
    const gravityOf = ({ members: own }: Group): number =>
      Number(grouping === 'pattern' && own.every(({ decision }) => decision.status === 'flagged'));
    return Array.from(groups, ([name, own]) => ({
      name,
      members: own,
      size:
        isOfFindings && grouping !== 'pattern' ? totalsOf(own).counts.flagged : sum(own, ({ lead }) => lead.kind.rows),
      outOf: (column === undefined ? total : totals.get(name)) ?? own.length,
      rule: grouping === 'pattern' ? this.rulesOfPatterns.get(name) : rule,
    })).sort((a, b) => gravityOf(b) - gravityOf(a) || b.size - a.size);
  }

  private patternsIn({ fromPatterns = [] }: StoredFinding): string[] {
    return fromPatterns.flatMap(({ rule, pattern }) => {
      if (pattern) this.rulesOfPatterns.set(pattern.message, rule.id);
      return pattern?.message ?? [];
    });
  }
}

const CANDIDATES: Readonly<
  Record<'findings' | 'unchecked', (logs: readonly ScanLog[], query: DeskQuery) => IndexedRow[]>
> = {
  /** The flagged, and after them whatever else wants a person's eye or has had it. */
  findings(logs, { threshold }) {
    const [flagged, others]: [IndexedRow[], IndexedRow[]] = [[], []];
    for (const row of rowsIn(logs, threshold)) {
      const { status, rules, review, outgrown } = row.decision;
      if (status === 'flagged') flagged.push(row);
      else if (rules.length > 0 || (review ?? outgrown ?? lapsedOf(row))) others.push(row);
    }
    flagged.sort((a, b) => b.lead.score - a.lead.score);
    others.sort((a, b) => b.lead.urgency - a.lead.urgency || b.lead.score - a.lead.score);
    return flagged.concat(others);
  },
  unchecked: (logs, { threshold }) =>
    filter(rowsIn(logs, threshold), ({ decision }) => decision.status === 'unchecked'),
};

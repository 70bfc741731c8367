/** From the logs and a query to the lines of the desk's queue. */
import { filter, rollup, sum } from 'd3-array';
import type { DeskQuery, Grouping } from '../../protocol';
import { Worst } from '../../core/worst';
import { causeAt, findingsIn, type IndexedFinding, rulesOf, statusOf, totalsOf } from '../results/indexed-finding';
import type { ScanLog } from '../results/scan-log';
import { cellsIn, type StoredFinding } from '../results/stored-finding';
import { StoredLookup } from './lookup';

export interface Group {
  readonly name: string;
  readonly members: readonly IndexedFinding[];
  /** As in a `GroupLine`. */
  readonly size: number;
  readonly outOf: number;
}

export type Line = IndexedFinding | Group;

export interface Queue {
  /** Before the filters. */
  readonly candidates: readonly IndexedFinding[];
  readonly lines: readonly Line[];
}

export function isGroup(line: Line): line is Group {
  return 'members' in line;
}

export class QueueBuilder {
  private readonly matches = new StoredLookup<boolean>();
  private readonly groupNames = new StoredLookup<readonly string[]>();

  async build(logs: readonly ScanLog[], query: DeskQuery): Promise<Queue> {
    const { rule, label, verdict, groupBy, openGroup, threshold } = query;
    const candidates = CANDIDATES[query.show](logs, query);
    const filtered = candidates.filter(
      (finding) =>
        (rule === undefined || rulesOf(finding, threshold).some(({ id }) => id === rule)) &&
        (label === undefined || finding.label === label) &&
        (verdict === 'lapsed'
          ? finding.lapsed
          : verdict === undefined || verdict === (finding.review?.verdict ?? 'none')),
    );
    const findings = await this.holding(filtered, query.text?.trim().toLowerCase() ?? '');
    if (!groupBy) return { candidates, lines: findings };
    const groups = await this.grouped(findings, logs, groupBy, query);
    return {
      candidates,
      lines: groups.flatMap<Line>((group) => (group.name === openGroup ? [group, ...group.members] : group)),
    };
  }

  private async holding(findings: IndexedFinding[], sought: string): Promise<IndexedFinding[]> {
    if (sought === '') return findings;
    const holds = (text: string | undefined): boolean => text?.toLowerCase().includes(sought) ?? false;
    const isMatch = await this.matches.of(findings, sought, (stored) => {
      const { panelText, reason, place } = stored;
      return (
        place?.toLowerCase() === sought ||
        [panelText?.text, panelText?.pair?.text, reason, ...Object.values(cellsIn(stored))].some(holds)
      );
    });
    return findings.filter((finding) => isMatch(finding) || holds(finding.review?.note));
  }

  /** The largest first. A passage is in the group of each of its suspect words. */
  private async grouped(
    findings: readonly IndexedFinding[],
    logs: readonly ScanLog[],
    grouping: Grouping,
    { show, threshold, verdict }: DeskQuery,
  ): Promise<Group[]> {
    const column = /^column:(.*)/s.exec(grouping)?.[1];
    const isCounted = (finding: IndexedFinding): boolean =>
      show === 'unchecked' || statusOf(finding, threshold) !== 'unchecked';
    const population = column === undefined ? [] : filter(findingsIn(logs), isCounted);
    const namesIn = (stored: StoredFinding, finding: IndexedFinding): readonly string[] => {
      if (column !== undefined) return [cellsIn(stored)[column] ?? ''];
      if (grouping === 'pattern') return stored.fromPatterns?.flatMap(({ pattern }) => pattern?.message ?? []) ?? [];
      const cause = causeAt(finding, threshold);
      return cause === undefined && stored.words?.length ? stored.words : [cause ?? ''];
    };
    // A clear row that someone has judged is listed among the findings, but is none, and must not count against its group.
    const isOfFindings = show === 'findings' && verdict === undefined;
    const members = findings.filter((finding) => !isOfFindings || rulesOf(finding, threshold).length > 0);
    const namesOf = await this.groupNames.of(
      members.concat(population),
      show === 'unchecked' ? `${grouping} at ${threshold ?? 'its own threshold'}` : grouping,
      namesIn,
    );
    const passagesIn = (some: readonly IndexedFinding[]): number => sum(some, ({ passages }) => passages);
    const totals = rollup(population, passagesIn, (finding) => namesOf(finding)[0]);
    const total = sum(findingsIn(logs), (finding) => (isCounted(finding) ? finding.passages : 0));
    const named = members.flatMap((finding) => namesOf(finding).map((name) => ({ name, finding })));
    const groups = rollup(
      named,
      (same) => same.map(({ finding }) => finding),
      ({ name }) => name,
    );
    // A pattern of errors comes before a larger one of warnings.
    const gravityOf = ({ members: own }: Group): number =>
      Number(grouping === 'pattern' && own.every((finding) => statusOf(finding, threshold) === 'flagged'));
    return Array.from(groups, ([name, own]) => ({
      name,
      members: own,
      size: isOfFindings && grouping !== 'pattern' ? totalsOf(own, threshold).counts.flagged : passagesIn(own),
      outOf: (column === undefined ? total : totals.get(name)) ?? own.length,
    })).sort((a, b) => gravityOf(b) - gravityOf(a) || b.size - a.size);
  }
}

const CANDIDATES: Readonly<
  Record<DeskQuery['show'], (logs: readonly ScanLog[], query: DeskQuery) => IndexedFinding[]>
> = {
  /** The flagged, and after them whatever else wants a person's eye or has had it. */
  findings(logs, { threshold }) {
    const [flagged, others]: [IndexedFinding[], IndexedFinding[]] = [[], []];
    for (const finding of findingsIn(logs)) {
      if (statusOf(finding, threshold) === 'flagged') flagged.push(finding);
      else if (rulesOf(finding, threshold).length > 0 || finding.review || finding.lapsed) others.push(finding);
    }
    for (const findings of [flagged, others]) findings.sort((a, b) => b.score - a.score);
    return flagged.concat(others);
  },
  /** Each text has a lot, which the seed decides. So drawing more, or a scan that goes on, keeps the draws as far as it can. */
  spotCheck(logs, { threshold, draws, seed }) {
    const drawn = new Worst<IndexedFinding>(draws);
    for (const finding of findingsIn(logs)) {
      if (statusOf(finding, threshold) !== 'clear' || rulesOf(finding, threshold).length > 0) continue;
      drawn.add(finding, 0, -(Math.imul(parseInt(finding.key.slice(0, 8), 16) ^ seed, 0x9e3779b1) >>> 0));
    }
    return drawn.values();
  },
  unchecked: (logs, { threshold }) =>
    filter(findingsIn(logs), (finding) => statusOf(finding, threshold) === 'unchecked'),
};

/** From the logs and a query to the lines of the desk's queue. */
import type { Review } from '../../core/review';
import { formOf } from '../../core/signal';
import { reviewFrom } from '../../store/reviews';
import type { DeskQuery } from '../../protocol';
import { type IndexedRow, lapsedOn, rowOf } from '../results/indexed-row';
import type { ScanLog } from '../results/scan-log';
import { type Group, groupsOf } from './groups';
import type { Survey } from './survey';

export type Line = IndexedRow | Group;

/** A browser cannot scroll through many more. */
export const MOST_LINES = 500_000;

export function isGroup(line: Line): line is Group {
  return 'members' in line;
}

export function lapsedOf(row: IndexedRow): Review | undefined {
  const record = lapsedOn(row);
  return record && reviewFrom([record]);
}

function awaitsVerdict({ decision: { review, needsVerdict } }: IndexedRow): boolean {
  return needsVerdict || !review?.verdict;
}

/** The rows of a line that a verdict would go to. */
export function unjudgedIn(line: Line): IndexedRow[] {
  const { members, rule } = isGroup(line) ? line : { members: [line], rule: undefined };
  return members.filter(
    (row) => awaitsVerdict(row) && (rule === undefined || row.decision.open.some((own) => formOf(own) === rule)),
  );
}

export async function linesOf(survey: Survey, query: DeskQuery): Promise<readonly Line[]> {
  const { show, rule, label, verdict, groupBy, openGroup } = query;
  const sought = query.text?.trim() ?? '';
  const listed = show === 'unchecked' ? survey.unchecked : survey.findings;
  const rows = (sought === '' ? listed : await holding(sought, listed, survey, show === 'findings')).filter(
    (row) =>
      (rule === undefined || row.decision.rules.some((own) => formOf(own) === rule)) &&
      (label === undefined || row.lead.kind.label === label) &&
      (verdict === undefined || hasVerdict(row, verdict)),
  );
  if (!groupBy) return rows;
  return groupsOf(rows, survey, groupBy, query).flatMap<Line>((group) =>
    group.key === openGroup ? [group, ...group.members] : group,
  );
}

function hasVerdict(row: IndexedRow, verdict: NonNullable<DeskQuery['verdict']>): boolean {
  if (verdict === 'lapsed') return lapsedOn(row) !== undefined;
  return verdict === 'none' ? awaitsVerdict(row) : verdict === row.decision.review?.verdict;
}

/** @param withOthers whether the rows that are not listed are searched too. They follow, in the order of the files. */
async function holding(
  sought: string,
  listed: readonly IndexedRow[],
  { logs, threshold }: Survey,
  withOthers: boolean,
): Promise<IndexedRow[]> {
  const starts = new Map<ScanLog, Set<number>>();
  for (const log of logs) {
    starts.set(log, new Set(Array.from(await log.find(sought), (position) => log.index.starts.at(position))));
  }
  const rows = listed.filter(
    ({ lead: { log, position }, decision }) =>
      starts.get(log)?.delete(log.index.starts.at(position)) === true ||
      decision.review?.note?.toLowerCase().includes(sought.toLowerCase()),
  );
  for (const [log, others] of withOthers ? starts : []) {
    for (const position of Uint32Array.from(others)
      .sort()
      .subarray(0, Math.max(0, MOST_LINES - rows.length))) {
      rows.push(rowOf({ log, position }, threshold));
    }
  }
  return rows;
}

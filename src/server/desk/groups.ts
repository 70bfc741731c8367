/** Rows that one verdict can judge together: those with the same suspect word, value of a column, or pattern. */
import { basename } from 'node:path';
import { sum } from 'd3-array';
import { isError } from '../../core/signal';
import { listed } from '../../core/wording/phrases';
import type { DeskQuery, Grouping } from '../../protocol';
import { groupKeyOf } from '../../scan/audit/groups';
import type { ListColumn } from '../results/columns';
import type { IndexedRow } from '../results/indexed-row';
import type { ScanLog } from '../results/scan-log';
import type { Survey } from './survey';

interface Heading {
  /** Two patterns may have the same sentence, and two spellings be one value. */
  readonly key: string;
  readonly name: string;
  /** The form of the one rule that a person sees who judges all of it, where there is only one. */
  readonly rule?: string;
  /** Of a pattern, where several are shown. */
  readonly dataset?: string;
}

export interface Group extends Heading {
  readonly members: IndexedRow[];
  /** As in a `GroupLine`. */
  readonly size: number;
  readonly outOf: number;
}

/** The largest first. A row is in the group of each of its suspect words, or of its patterns. */
export function groupsOf(
  rows: readonly IndexedRow[],
  survey: Survey,
  grouping: Grouping,
  { show, verdict, rule, text }: DeskQuery,
): Group[] {
  const column = /^column:(.*)/s.exec(grouping)?.[1];
  const headingsOf = column !== undefined ? byColumn(column) : grouping === 'word' ? byWord : byPattern(survey.logs);
  // A clear row that someone has judged is listed among the findings, but is none, and must not count against its group.
  const isOfFindings = show === 'findings' && verdict === undefined && !text?.trim();
  const groups = new Map<string, Heading & Pick<Group, 'members'>>();
  for (const row of rows) {
    for (const heading of isOfFindings && row.decision.rules.length === 0 ? [] : headingsOf(row)) {
      const members = groups.get(heading.key)?.members;
      if (!members) groups.set(heading.key, { rule, ...heading, members: [row] });
      else if (members.at(-1) !== row) members.push(row);
    }
  }

  const { flagged, clear, unchecked } = survey.totals.counts;
  const total = flagged + clear + (show === 'unchecked' ? unchecked : 0);
  const byValue = column === undefined ? undefined : rowsByValue(column, survey, show === 'unchecked');
  const sizeOf = ({ lead, decision }: IndexedRow): number =>
    isOfFindings && grouping !== 'pattern' ? Number(isError(decision.open[0])) : lead.kind.rows;
  const ranked = Array.from(groups.values(), (group) => ({
    group: { ...group, size: sum(group.members, sizeOf), outOf: byValue?.get(group.key) ?? total },
    // A pattern of errors comes before a larger one of warnings.
    gravity: Number(grouping === 'pattern' && group.members.every(({ decision }) => decision.status === 'flagged')),
    // A verdict must not move its group.
    rank: isOfFindings ? sum(group.members, ({ decision }) => Number(decision.status === 'flagged')) : 0,
    rows: sum(group.members, ({ lead }) => lead.kind.rows),
  }));
  return ranked
    .sort((a, b) => b.gravity - a.gravity || (grouping === 'pattern' ? 0 : b.rank - a.rank) || b.rows - a.rows)
    .map(({ group }) => group);
}

/** Those that rows can be grouped by. */
export function columnsOf(logs: readonly ScanLog[]): string[] {
  const names = logs.flatMap(({ facets, scanned }) =>
    [scanned.audit?.groups?.field ?? [], ...facets.columns.keys()].flat(),
  );
  return [...new Set(names)].filter((name) =>
    logs.every((log) => !log.facets.columns.has(name) || valuesIn(log, name)),
  );
}

/** The column that the report compares its groups by has the same values here. */
function valuesIn({ facets, scanned }: ScanLog, column: string): ListColumn<string> | undefined {
  return column === scanned.audit?.groups?.field ? facets.groups : facets.columns.get(column);
}

function byColumn(column: string): (row: IndexedRow) => Heading[] {
  return ({ lead: { log, position } }) => {
    const [name = ''] = valuesIn(log, column)?.at(log.index.starts.at(position)) ?? [];
    return [{ key: groupKeyOf(name), name }];
  };
}

function rowsByValue(column: string, { logs, unchecked }: Survey, withUnchecked: boolean): Map<string, number> {
  const [bySpelling, byKey] = [new Map<string, number>(), new Map<string, number>()];
  const add = (counts: Map<string, number>, name: string, rows: number): unknown =>
    counts.set(name, (counts.get(name) ?? 0) + rows);
  for (const log of logs) {
    const [{ index }, values] = [log, valuesIn(log, column)];
    for (let position = 0; position < index.length; position = index.endOf(position)) {
      add(bySpelling, values?.at(position)[0] ?? '', index.kindAt(position).rows);
    }
  }
  for (const [name, rows] of bySpelling) add(byKey, groupKeyOf(name), rows);
  for (const row of withUnchecked ? [] : unchecked) {
    for (const { key } of byColumn(column)(row)) add(byKey, key, -row.lead.kind.rows);
  }
  return byKey;
}

function byWord({ lead: { log, position, kind } }: IndexedRow): Heading[] {
  const words = kind.cause === undefined ? log.facets.words.at(position) : [kind.cause];
  return (words.length > 0 ? words : ['']).map((name) => ({ key: name, name }));
}

function byPattern(logs: readonly ScanLog[]): (row: IndexedRow) => Heading[] {
  const pathsOf = ({ scanned }: ScanLog): readonly string[] => scanned.audit?.dataset.paths ?? [];
  const areSeveral = new Set(logs.map((log) => String(pathsOf(log))).filter(Boolean)).size > 1;
  const names = new Map(areSeveral ? logs.map((log) => [log, listed(pathsOf(log).map((path) => basename(path)))]) : []);
  return ({ parts }) =>
    parts.flatMap(({ log, position }) =>
      log.facets.patterns.at(position).map(({ id, rule, message }) => ({
        key: `${String(pathsOf(log))} ${id} ${message}`,
        name: message,
        rule: rule.id,
        dataset: names.get(log),
      })),
    );
}

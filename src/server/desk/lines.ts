/** What the desk is told of a line of its queue. */
import { dirname } from 'node:path';
import { sort, sum } from 'd3-array';
import { concealed } from '../../checks/sensitive/concealing';
import { shownOf } from '../../core/decision';
import { itemAt } from '../../core/failure';
import { formOf, isScoreless } from '../../core/signal';
import { type Snippet, snippetOf } from '../../core/wording/snippet';
import { copyKeyOf } from '../../operations/review';
import type { DeskQuery, GroupLine, RowDetails, RowLine } from '../../protocol';
import { standingRulesOf } from '../../scan/audit/groups';
import type { Target } from '../../store/verdicts';
import { dataFileOf, nameOf } from '../paths';
import { findingsWith, idOf, rulesOf } from '../results/indexed-finding';
import { type IndexedRow, suggestionFor } from '../results/indexed-row';
import { ScanLog } from '../results/scan-log';
import { cellsIn, SNIPPET_LENGTH } from '../results/stored-finding';
import type { Group } from './groups';
import { verdictsAmong } from './overview';
import { lapsedOf, unjudgedIn } from './queue';
import { partsOf } from './row-parts';

export function groupIdOf({ key }: Group): string {
  return `group:${key}`;
}

export function describeGroup(group: Group, { groupBy }: DeskQuery, examples: number): GroupLine {
  const { key, name, dataset, members, size, outOf } = group;
  return {
    kind: 'group',
    id: groupIdOf(group),
    key,
    name,
    dataset,
    size,
    signals: groupBy === 'pattern' ? [] : signalsAmong(group),
    unjudged: sum(unjudgedIn(group), ({ lead }) => Number(lead.kind.cause === undefined || lead.key !== '')),
    verdicts: verdictsAmong(members),
    hasSuggestions: examples > 0 && members.slice(0, examples).some((row) => suggestionFor(row, group.rule)),
    outOf,
    isByScore: members[0]?.lead.kind.rules.above[0]?.isByScore ?? false,
    examples: members
      .slice(0, examples)
      .map((row) => exampleOf(row, group.rule))
      .filter(({ length }) => length > 0),
  };
}

/** As the report counts them: a row counts for each of its rules, until that is judged fine. */
function signalsAmong({ members, rule }: Group): GroupLine['signals'] {
  const counts = new Map<string, number>();
  for (const { decision } of members) {
    for (const own of standingRulesOf(decision)) {
      if ((rule ?? formOf(own)) === formOf(own)) counts.set(own.id, (counts.get(own.id) ?? 0) + 1);
    }
  }
  return sort(counts, ([, rows]) => -rows);
}

/** A pattern may mark two parts of a row, as a backdoor does with its cue and its forced words. */
function exampleOf({ lead, parts }: IndexedRow, form: string | undefined): Snippet {
  const marked = parts.filter((part) => rulesOf(part).some((rule) => formOf(rule) === form)).slice(0, 3);
  return ScanLog.storedOf(marked.length > 0 ? marked : [lead])
    .map(({ snippet = [] }) => snippet)
    .reduce((all, [first = '', ...rest]) => [...all.slice(0, -1), `${all.at(-1) ?? ''}\n→ ${first}`, ...rest]);
}

/** @param isNamed whether its place begins with its file. */
export function describeRow(row: IndexedRow, { threshold }: DeskQuery, isNamed: boolean): RowLine {
  const { lead, parts, decision } = row;
  const stored = itemAt(ScanLog.storedOf([lead]), 0);
  const { panelText, snippet = [], place, reason, score, fromPatterns } = stored;
  const [rule] = rulesOf(lead, threshold);
  const where = [
    isNamed || place === undefined ? nameOf(lead.log.scanned.uri) : [],
    place ?? [],
    parts.length > 1 ? (lead.kind.field ?? []) : [],
  ];
  return {
    kind: 'row',
    id: idOf(lead),
    status: decision.status,
    score: (fromPatterns && !rule?.isByScore) || isScoreless(rule) ? undefined : score,
    rule,
    snippet:
      panelText && decision.status === 'clear' && !fromPatterns && !isScoreless(rule)
        ? snippetOf(concealed(panelText.text), [], SNIPPET_LENGTH)
        : snippet,
    place: where.flat().join(', '),
    label: lead.kind.label,
    reason: rule ? undefined : reason,
    cells: stored.row && cellsIn(itemAt(ScanLog.storedOf(parts.slice(0, 1)), 0)),
    review: decision.review,
    lapsed: lapsedOf(row),
  };
}

export function detailsOf(row: IndexedRow, logs: readonly ScanLog[], threshold: number | undefined): RowDetails {
  const { lead, decision } = row;
  const copies = lead.key === '' ? 0 : copiesOf([{ ...lead.anchor, file: dataFileOf(lead.log.scanned.uri) }], logs);
  return {
    rules: shownOf(decision),
    ...partsOf(row, threshold),
    copies,
    outgrown: decision.outgrown,
    suggestion: suggestionFor(row, undefined, threshold),
  };
}

/** How many other rows have the same texts and label as the only target. Those of a group are listed in it. */
export function copiesOf([target, ...others]: readonly Target[], logs: readonly ScanLog[]): number {
  if (!target || others.length > 0) return 0;
  const beside = logs.filter(({ scanned }) => dirname(dataFileOf(scanned.uri)) === dirname(target.file));
  const heldOut = beside.flatMap(({ scanned }) => scanned.audit?.heldOut ?? []);
  const key = copyKeyOf(target, target.file, heldOut);
  const same = beside.flatMap((log) => {
    const copies = findingsWith(log, target.key).filter(
      ({ anchor }) => copyKeyOf(anchor, dataFileOf(log.scanned.uri), heldOut) === key,
    );
    return [...new Set(copies.map(({ position }) => log.index.starts.at(position)))];
  });
  return Math.max(0, same.length - 1);
}

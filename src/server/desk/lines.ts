/** What the desk is told of a line of its queue. */
import { dirname } from 'node:path';
import { shownOf } from '../../core/decision';
import { itemAt } from '../../core/failure';
import { describeWarnings } from '../../core/totals';
import { plural } from '../../core/wording/phrases';
import { snippetOf } from '../../core/wording/snippet';
import { copyKeyOf } from '../../operations/review';
import type { DeskQuery, GroupLine, RowDetails, RowLine } from '../../protocol';
import type { Target } from '../../store/verdicts';
import { dataFileOf, nameOf } from '../paths';
import { findingsWith, idOf, rulesOf, sideOf } from '../results/indexed-finding';
import { type IndexedRow, suggestionFor, totalsOf } from '../results/indexed-row';
import { ScanLog } from '../results/scan-log';
import { cellsIn, SNIPPET_LENGTH } from '../results/stored-finding';
import { verdictsAmong } from './overview';
import { type Group, lapsedOf, unjudgedIn } from './queue';

/** A chat may have thousands. */
const MOST_PARTS = 20;

export function groupIdOf({ name }: Group): string {
  return `group:${name}`;
}

export function describeGroup(group: Group, { groupBy }: DeskQuery, examples: number): GroupLine {
  const { name, members, size, outOf } = group;
  return {
    kind: 'group',
    id: groupIdOf(group),
    name,
    size,
    warnings: groupBy === 'pattern' ? [] : describeWarnings(totalsOf(members)),
    unjudged: unjudgedIn(group).filter(({ lead }) => lead.key !== '').length,
    verdicts: verdictsAmong(members),
    hasSuggestions: examples > 0 && members.slice(0, examples).some((row) => suggestionFor(row, group.rule)),
    outOf,
    isByScore: members[0]?.lead.kind.rules.above[0]?.isByScore ?? false,
    examples: ScanLog.storedOf(members.slice(0, examples).map(({ lead }) => lead)).flatMap(({ snippet }) =>
      snippet ? [snippet] : [],
    ),
  };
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
    score: fromPatterns && !rule?.isByScore ? undefined : score,
    rule,
    snippet:
      panelText && decision.status === 'clear' && !fromPatterns
        ? snippetOf(panelText.text, [], SNIPPET_LENGTH)
        : snippet,
    place: where.flat().join(', '),
    label: lead.kind.label,
    reason,
    cells: stored.row && cellsIn(itemAt(ScanLog.storedOf(parts.slice(0, 1)), 0)),
    review: decision.review,
    lapsed: lapsedOf(row),
  };
}

export function detailsOf(row: IndexedRow, logs: readonly ScanLog[], threshold: number | undefined): RowDetails {
  const { parts, lead, decision } = row;
  const noted = parts.filter((part) => part !== lead && (rulesOf(part, threshold)[0] ?? part.kind.cause));
  // The first part with each rule comes first, so that no rule is among those that are cut off.
  const firsts = decision.rules.flatMap(
    ({ id }) => noted.find((part) => rulesOf(part, threshold).some((rule) => rule.id === id)) ?? [],
  );
  const shown = [...new Set([...firsts, ...noted])].slice(0, MOST_PARTS);
  const otherParts = ScanLog.storedOf(shown).map(({ signals, reason, snippet = [] }, index) => {
    const part = itemAt(shown, index);
    const briefs = signals?.[sideOf(part, threshold)].briefs ?? [];
    const remarks = rulesOf(part, threshold).map(({ title }, position) => `${title}: ${briefs[position] ?? ''}`);
    return {
      name: part.kind.field ?? '',
      remark: remarks.join(' ') || `Not checked: ${reason ?? ''}`,
      snippet,
    };
  });
  if (noted.length > shown.length) {
    otherParts.push({ name: '…', remark: `And ${plural(noted.length - shown.length, 'more part')}.`, snippet: [] });
  }
  const copies = lead.key === '' ? 0 : copiesOf([{ ...lead.anchor, file: dataFileOf(lead.log.scanned.uri) }], logs);
  return {
    rules: shownOf(decision),
    otherParts,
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

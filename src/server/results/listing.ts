/** The worst of a file's findings, for the tree and the Problems list. */
import { sort } from 'd3-array';
import { Range } from 'vscode-languageserver';
import { URI, Utils } from 'vscode-uri';
import { isRejectedUnseen } from '../../core/decision';
import { declared, itemAt } from '../../core/failure';
import { causeOf } from '../../core/finding';
import { describeRejection, REJECTED } from '../../core/review';
import { isError, type Rule } from '../../core/signal';
import { countUnchecked } from '../../core/totals';
import { excerpt } from '../../core/wording/phrases';
import { headlineOf } from '../../core/wording/reasons';
import { Worst } from '../../core/worst';
import {
  EDITOR_LIMITS,
  type ListedFinding,
  type ListedPart,
  type Listing,
  type Location,
  RECORD_SCHEME,
} from '../../protocol';
import { isSettled } from '../../scan/decide';
import { STOPPED_BEFORE } from '../../scan/scan';
import { idOf, type IndexedFinding, rulesOf, sideOf } from './indexed-finding';
import { type IndexedRow, rowsIn, totalsOf } from './indexed-row';
import { ScanLog } from './scan-log';
import type { StoredFinding } from './stored-finding';

/** A chat may have thousands. */
const MOST_PARTS = 20;

/** @param standouts of its dataset. */
export function listingOf(log: ScanLog, standouts: readonly string[]): Listing {
  const { uri, isEditable, fields, leftOut, method, needsScan, audit } = log.scanned;
  const { worst, awaitingScan } = worstIn(log);
  const findings = ScanLog.storedOf(worst.map(({ lead }) => lead)).map((stored, index) =>
    listedOf(itemAt(worst, index), stored),
  );
  findings.sort((a, b) => orderOf(a) - orderOf(b));
  const [totals, { unreached }] = [totalsOf(rowsIn([log])), log];
  countUnchecked(totals, unreached);
  return {
    uri,
    dataset: audit?.dataset.paths,
    testSets: audit?.dataset.against ?? [],
    isEditable,
    fields,
    leftOut,
    method,
    // What a running audit has yet to reach needs no other scan.
    ...(log.isPreview
      ? { unreached: awaitingScan, needsScan: undefined, awaitingScan: 0 }
      : { unreached, needsScan, awaitingScan }),
    auditRemarks: audit && [...standouts, ...(audit.remarks ?? [])],
    hasVotes: audit?.hasVotes ?? false,
    totals,
    findings,
  };
}

/** As many as the editor shows of the flagged, of each kind of warning, and of the unchecked. */
function worstIn(log: ScanLog): { worst: IndexedRow[]; awaitingScan: number } {
  const [{ needsScan }, most] = [log.scanned, EDITOR_LIMITS.diagnostics];
  const causes = needsScan === undefined ? [] : [causeOf(needsScan), STOPPED_BEFORE];
  const [flagged, warned] = [new Worst<IndexedRow>(most), new Map<string, Worst<IndexedRow>>()];
  const unchecked: IndexedRow[] = [];
  let awaitingScan = 0;
  for (const row of rowsIn([log])) {
    const [{ cause, rows }, { status, open }] = [row.lead.kind, row.decision];
    if (cause !== undefined && causes.includes(cause)) awaitingScan += rows;
    else if (status === 'unchecked') {
      // What concerns the whole file comes last in a scan, so the last two are never left out.
      if (unchecked.push(row) > most) unchecked.splice(-3, 1);
    } else if (isRejectedUnseen(row.decision) || (open[0] && openRuleOf(row.lead))) {
      const { id } = open[0] ?? REJECTED;
      const kind = isError(open[0]) ? flagged : (warned.get(id) ?? new Worst(most));
      if (kind !== flagged) warned.set(id, kind);
      kind.add(row, kind === flagged ? 0 : row.lead.urgency, row.lead.score);
    }
  }
  const warnings = Array.from(warned.values(), (kind) => kind.values());
  const highestFirst = sort(warnings, (kind) => -itemAt(kind, 0).lead.score);
  return { worst: [flagged.values(), ...highestFirst, unchecked].flat(), awaitingScan };
}

/** The checked keep their ranks, and the unchecked follow in the order of the file. */
function orderOf(listed: ListedFinding): number {
  if (listed.status !== 'unchecked') return -1;
  return listed.place === undefined ? 0 : (listed.line ?? Number.MAX_SAFE_INTEGER);
}

function openRuleOf(part: IndexedFinding): Rule | undefined {
  return rulesOf(part).find(({ id }) => !isSettled(part, id));
}

function listedOf({ parts, lead, decision }: IndexedRow, stored: StoredFinding): ListedFinding {
  const { line, place, reason, panelText } = stored;
  if (decision.status === 'unchecked') return { status: 'unchecked', line, place, reason: declared(reason) };
  const verdict = decision.review?.verdict === 'fine' ? undefined : decision.review?.verdict;
  const partOf = (part: IndexedFinding, own: StoredFinding): ListedPart => {
    const rule = openRuleOf(part) ?? REJECTED;
    const brief = own.signals?.[sideOf(part)].briefs[rulesOf(part).indexOf(rule)] ?? '';
    const scored = { ...declared(part.log.scanned.method).criterion, score: part.score };
    return {
      id: idOf(part),
      rule,
      headline:
        rule === REJECTED ? describeRejection(decision.review) : headlineOf(rule, brief, scored, decision.review),
      related: own.fromPatterns?.flatMap(({ related }) => related) ?? [],
      location: locationOf(part, own),
    };
  };
  const others = parts.filter((part) => part !== lead && openRuleOf(part)).slice(0, MOST_PARTS);
  return {
    ...partOf(lead, stored),
    status: isError(decision.open[0]) ? 'flagged' : 'clear',
    excerpt: excerpt(panelText?.text ?? '', 400),
    score: lead.score,
    verdict,
    otherParts: ScanLog.storedOf(others).map((own, index) => partOf(itemAt(others, index), own)),
  };
}

export function locationOf(finding: IndexedFinding, stored: StoredFinding): Location {
  const { uri, isEditable } = finding.log.scanned;
  const { place = '', line, panelText, signals } = stored;
  const lineStart = line === undefined ? undefined : Range.create(line - 1, 0, line - 1, 0);
  const { range = lineStart, offset = 0 } = signals?.[sideOf(finding)] ?? {};
  // It lies under its file's path, by which its configuration is found. The extension gives it word wrap.
  const path = Utils.joinPath(URI.parse(uri), `${place.replace(/[/\\]/g, ' ')}.passage`);
  const record = path.with({ scheme: RECORD_SCHEME, query: idOf(finding) }).toString();
  const fits = range !== undefined && range.end.character < EDITOR_LIMITS.columns && isEditable;
  return { uri, place, range, record, offset, isInFile: fits || !panelText };
}

/** The worst of a file's findings, for the tree and the Problems list. */
import { sort } from 'd3-array';
import { Range } from 'vscode-languageserver';
import { URI, Utils } from 'vscode-uri';
import { declared, itemAt } from '../../core/failure';
import { causeOf } from '../../core/finding';
import { isJudgedFine } from '../../core/review';
import { isError } from '../../core/signal';
import { excerpt } from '../../core/wording/phrases';
import { headlineOf } from '../../core/wording/reasons';
import { EDITOR_LIMITS, type ListedFinding, type Listing, type Location, RECORD_SCHEME } from '../../protocol';
import { Worst } from '../../core/worst';
import { STOPPED_BEFORE } from '../../scan/scan';
import { findingsIn, idOf, type IndexedFinding, rulesOf, sideOf, statusOf, totalsOf } from './indexed-finding';
import { ScanLog } from './scan-log';
import type { StoredFinding } from './stored-finding';

export function listingOf(log: ScanLog): Listing {
  const { uri, isEditable, fields, leftOut, method, needsScan, audit } = log.scanned;
  const { worst, awaitingScan } = worstIn(log);
  const findings = ScanLog.storedOf(worst).map((stored, index) => listedOf(itemAt(worst, index), stored));
  findings.sort((a, b) => orderOf(a) - orderOf(b));
  return {
    uri,
    isEditable,
    fields,
    leftOut,
    method,
    needsScan,
    awaitingScan,
    auditRemarks: audit && (audit.remarks ?? []),
    totals: totalsOf(findingsIn([log])),
    findings,
  };
}

/** As many as the editor shows of the flagged, of each kind of warning, and of the unchecked. */
function worstIn(log: ScanLog): { worst: IndexedFinding[]; awaitingScan: number } {
  const [{ needsScan }, most] = [log.scanned, EDITOR_LIMITS.diagnostics];
  const causes = needsScan === undefined ? [] : [causeOf(needsScan), STOPPED_BEFORE];
  const [flagged, warned] = [new Worst<IndexedFinding>(most), new Map<string, Worst<IndexedFinding>>()];
  const unchecked: IndexedFinding[] = [];
  let awaitingScan = 0;
  for (const finding of findingsIn([log])) {
    const [{ cause, passages }, [rule]] = [finding, rulesOf(finding)];
    if (cause !== undefined && causes.includes(cause)) awaitingScan += passages;
    else if (cause !== undefined) {
      // What concerns the whole file comes last in a scan, so the last two are never left out.
      if (unchecked.push(finding) > most) unchecked.splice(-3, 1);
    } else if (rule && !isJudgedFine(finding)) {
      const kind = isError(rule) ? flagged : (warned.get(rule.id) ?? new Worst(most));
      if (kind !== flagged) warned.set(rule.id, kind);
      kind.add(finding, 0, finding.score);
    }
  }
  const warnings = Array.from(warned.values(), (kind) => kind.values());
  const highestFirst = sort(warnings, (kind) => -itemAt(kind, 0).score);
  return { worst: [flagged.values(), ...highestFirst, unchecked].flat(), awaitingScan };
}

/** The checked keep their ranks, and the unchecked follow in the order of the file. */
function orderOf(listed: ListedFinding): number {
  if (listed.status !== 'unchecked') return -1;
  return listed.place === undefined ? 0 : (listed.line ?? Number.MAX_SAFE_INTEGER);
}

function listedOf(finding: IndexedFinding, stored: StoredFinding): ListedFinding {
  const [status, verdict] = [statusOf(finding), finding.review?.verdict];
  const { line, place, reason = '', panelText, signals } = stored;
  if (status === 'unchecked') return { status, line, place, reason };
  const [rule, brief = ''] = [itemAt(rulesOf(finding), 0), signals?.[sideOf(finding)].brief];
  return {
    status,
    id: idOf(finding),
    excerpt: excerpt(panelText?.text ?? '', 400),
    score: finding.score,
    rule,
    headline: headlineOf(
      rule,
      brief,
      { ...declared(finding.log.scanned.method).criterion, score: finding.score },
      verdict,
    ),
    verdict,
    related: stored.fromPatterns?.flatMap(({ related }) => related) ?? [],
    location: locationOf(finding, stored),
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

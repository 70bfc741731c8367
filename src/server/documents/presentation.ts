/** What the editor is told of an open document. */
import { type Diagnostic, Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { type ExampleResult, isRejectedUnseen, leadOf } from '../../core/decision';
import { itemAt } from '../../core/failure';
import { type Checked, extentOf, type Finding, passageOf } from '../../core/finding';
import { describeRejection, REJECTED } from '../../core/review';
import type { Criterion } from '../../core/scoring/criterion';
import { isError } from '../../core/signal';
import { countIn, countUnchecked, noTotals } from '../../core/totals';
import { headlineOf } from '../../core/wording/reasons';
import { type DocumentState, EDITOR_LIMITS, type PanelText } from '../../protocol';
import { isSettled } from '../../scan/decide';
import {
  failureDiagnostic,
  lapsedDiagnostic,
  notChecked,
  note,
  signalDiagnostic,
  uncheckedDiagnostic,
  withinLimit,
} from '../features/diagnostics';
import { rangeOf, wholeRangeOf } from '../ranges';
import type { DocumentReviews } from './reviews';

const MOST_SHOWN = EDITOR_LIMITS.diagnostics;

/** A part that is underlined. One that comes from a scan's log brings its anchor. */
export type Shown = Checked & Pick<PanelText, 'anchor'>;

export interface Presentation {
  readonly state: DocumentState;
  readonly diagnostics: Diagnostic[];
  /** The parts that are shown, each with its signals that are not judged fine. */
  readonly listed: Checked[];
}

interface Circumstances extends Pick<DocumentReviews, 'lapsed'> {
  /** Why the passages without a finding will not get one. */
  readonly failure: string | undefined;
  /** The reason of the unchecked passages that only a scan will check. They share one diagnostic. */
  readonly onlyByScan: string | undefined;
}

/** @param waiting how many rows have no result. After a failure they count as unchecked. */
export function present(
  document: TextDocument,
  results: readonly ExampleResult[],
  waiting: number,
  criterion: Criterion | undefined,
  { failure, onlyByScan, lapsed }: Circumstances,
): Presentation {
  const totals = noTotals();
  for (const { decision } of results) countIn(totals, decision);
  const findings = results.flatMap((result) => result.findings);
  const open = findings.flatMap(withOpenSignals);
  const flagged = open.filter(({ signals }) => isError(signals[0]?.rule)).sort((a, b) => b.score - a.score);
  const faulty = findings
    .filter((finding) => finding.status === 'unchecked')
    .filter(({ reason }) => reason !== onlyByScan);
  const unchecked = faulty.slice(0, Math.max(0, MOST_SHOWN - flagged.length));
  const warned = open.filter(({ signals }) => !isError(signals[0]?.rule));
  const listed = [...flagged, ...warned].slice(0, MOST_SHOWN - unchecked.length);
  const rejected = results.filter(({ decision }) => isRejectedUnseen(decision));
  const top = lineRange(document, 1);
  const diagnostics = withinLimit(
    [
      ...listed.map(diagnosticOf),
      ...unchecked.map(({ reason, origin }) =>
        uncheckedDiagnostic(reason, { range: lineRange(document, origin.line) }),
      ),
      ...rejected.flatMap(rejectionDiagnostic),
      ...lapsed.map(({ verdict, passage }) => lapsedDiagnostic(verdict, wholeRangeOf(passage))),
    ],
    open.length + faulty.length + rejected.length + lapsed.length,
    'Scan the file to list more.',
    top,
  );

  const isUnsent = (finding: Finding): boolean => finding.status === 'unchecked' && finding.reason === onlyByScan;
  const unsent = results.filter((result) => result.findings.some(isUnsent)).length;
  const needsScan = unsent > 0 ? onlyByScan : undefined;
  if (needsScan !== undefined) diagnostics.push(note(`${notChecked(unsent)}: ${needsScan}.`, top));
  if (failure !== undefined) {
    diagnostics.push(failureDiagnostic(`${notChecked(waiting)}: ${failure}`, top));
    countUnchecked(totals, waiting);
  }
  const [{ uri, version }, pending] = [document, failure === undefined ? waiting : 0];
  return {
    state: { uri, version, totals, pending, criterion, needsScan, suspects: listed.flatMap(shadedIn), failure },
    diagnostics,
    listed,
  };
}

export function withOpenSignals(finding: Finding): Checked[] {
  if (finding.status === 'unchecked') return [];
  const signals = finding.signals.filter(({ rule }) => !isSettled(finding, rule.id));
  return signals.length > 0 ? [{ ...finding, signals }] : [];
}

function shadedIn(finding: Checked): DocumentState['suspects'] {
  return finding.signals
    .flatMap(({ spans }) => spans)
    .map((mark) => ({ range: rangeOf(finding, mark), probability: mark.probability ?? 1 }));
}

function diagnosticOf(finding: Checked): Diagnostic {
  const { rule, message, brief = message } = itemAt(finding.signals, 0);
  const headline = headlineOf(rule, brief, finding, finding.review);
  return signalDiagnostic(
    rule,
    headline,
    { range: rangeOf(finding, extentOf(finding)) },
    finding.signals.flatMap(({ related }) => related),
  );
}

function rejectionDiagnostic(result: ExampleResult): Diagnostic[] {
  const passage = passageOf(leadOf(result));
  return passage
    ? [signalDiagnostic(REJECTED, describeRejection(result.decision.review), { range: wholeRangeOf(passage) }, [])]
    : [];
}

function lineRange(document: TextDocument, line = 1): Range {
  const text = document.getText(Range.create(line - 1, 0, line, 0));
  return Range.create(line - 1, 0, line - 1, text.trimEnd().length);
}

/** What the editor is told of an open document. */
import { type Diagnostic, Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { noCounts } from '../../core/counts';
import { itemAt } from '../../core/failure';
import { type Checked, extentOf, type Finding, signalsIn } from '../../core/finding';
import { isJudgedFine } from '../../core/review';
import type { Criterion } from '../../core/scoring/criterion';
import { plural } from '../../core/wording/phrases';
import { headlineOf } from '../../core/wording/reasons';
import { type DocumentState, EDITOR_LIMITS } from '../../protocol';
import {
  failureDiagnostic,
  lapsedDiagnostic,
  note,
  signalDiagnostic,
  uncheckedDiagnostic,
  withinLimit,
} from '../features/diagnostics';
import { rangeOf, wholeRangeOf } from '../ranges';
import type { DocumentReviews } from './reviews';

const MOST_SHOWN = EDITOR_LIMITS.diagnostics;

export interface Presentation {
  readonly state: DocumentState;
  readonly diagnostics: Diagnostic[];
  /** The passages with signals that are shown. */
  readonly listed: Checked[];
}

/** Why the passages without a finding will not get one. With neither, they will. */
export interface Halt {
  readonly failure?: string;
  /** The host of a victim that is asked only by a command. */
  readonly unsentTo?: string;
}

/** @param waiting how many passages have no finding. After a halt they count as unchecked. */
export function present(
  document: TextDocument,
  findings: readonly Finding[],
  waiting: number,
  criterion: Criterion | undefined,
  { failure, unsentTo, lapsed }: Halt & Pick<DocumentReviews, 'lapsed'>,
): Presentation {
  const counts = noCounts();
  for (const { status } of findings) counts[status]++;
  const open = findings.filter(
    (finding): finding is Checked => signalsIn(finding).length > 0 && !isJudgedFine(finding),
  );
  const flagged = open.filter(({ status }) => status === 'flagged').sort((a, b) => b.score - a.score);
  const unchecked = findings
    .filter((finding) => finding.status === 'unchecked')
    .slice(0, Math.max(0, MOST_SHOWN - flagged.length));
  const listed = [...flagged, ...open.filter(({ status }) => status === 'clear')].slice(
    0,
    MOST_SHOWN - unchecked.length,
  );
  const top = lineRange(document, 1);
  const diagnostics = withinLimit(
    [
      ...listed.map(diagnosticOf),
      ...unchecked.map(({ reason, origin }) =>
        uncheckedDiagnostic(reason, { range: lineRange(document, origin.line) }),
      ),
      ...lapsed.map(({ verdict, passage }) => lapsedDiagnostic(verdict, wholeRangeOf(passage))),
    ],
    open.length + counts.unchecked + lapsed.length,
    'Scan the file to list more.',
    top,
  );

  const notChecked = `Not checked${waiting > 0 ? ` (${plural(waiting, 'passage')})` : ''}`;
  if (failure !== undefined) diagnostics.push(failureDiagnostic(`${notChecked}: ${failure}`, top));
  const unsent = unsentTo === undefined ? 0 : waiting;
  if (unsent > 0) {
    diagnostics.push(note(`${notChecked}: text goes to ${String(unsentTo)} only when you scan the saved file.`, top));
  }
  const pending = failure === undefined ? waiting - unsent : 0;
  counts.unchecked += waiting - pending;
  const [judgedFine, suspects] = [counts.flagged - flagged.length, listed.flatMap(shadedIn)];
  const { uri, version } = document;
  return {
    state: { uri, version, counts, judgedFine, pending, criterion, unsent, suspects, failure },
    diagnostics,
    listed,
  };
}

function shadedIn(finding: Checked): DocumentState['suspects'] {
  return finding.signals
    .flatMap(({ spans }) => spans)
    .map((mark) => ({ range: rangeOf(finding, mark), probability: mark.probability ?? 1 }));
}

function diagnosticOf(finding: Checked): Diagnostic {
  const { rule, message, brief = message } = itemAt(finding.signals, 0);
  const headline = headlineOf(rule, brief, finding, finding.review?.verdict);
  return signalDiagnostic(rule, headline, { range: rangeOf(finding, extentOf(finding)) });
}

function lineRange(document: TextDocument, line = 1): Range {
  const text = document.getText(Range.create(line - 1, 0, line, 0));
  return Range.create(line - 1, 0, line - 1, text.trimEnd().length);
}

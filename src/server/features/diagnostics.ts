import { type Diagnostic, DiagnosticSeverity, Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import {
  type Checked,
  extentOf,
  type Finding,
  isLabelDoubt,
  kindOf,
  noCounts,
  type Criterion,
  type Unchecked,
} from '../../core/finding';
import { plural } from '../../core/phrases';
import { isJudgedFine } from '../../core/review';
import { replacedProbability, suspectWords } from '../../core/words';
import { type DocumentState, EDITOR_LIMITS } from '../../protocol';
import type { DocumentReviews } from '../documents/reviews';
import { groundsOf, headlineOf } from './headlines';
import { rangeOf, wholeRangeOf } from '../ranges';

const SOURCE = 'RTD-Guard';

const MOST_SHOWN = EDITOR_LIMITS.diagnostics;

export interface Presentation {
  readonly state: DocumentState;
  readonly diagnostics: Diagnostic[];
  /** The flagged rows and possible label errors that are shown. */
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
  const judgedFine = findings.filter((finding) => finding.status === 'flagged' && isJudgedFine(finding)).length;
  const flagged = findings
    .filter((finding): finding is Checked => finding.status === 'flagged' && !isJudgedFine(finding))
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_SHOWN);
  const unchecked = findings.filter((finding) => finding.status === 'unchecked').slice(0, MOST_SHOWN - flagged.length);
  const doubts = findings.filter((finding): finding is Checked => isLabelDoubt(finding) && !isJudgedFine(finding));
  const listed = [...flagged, ...doubts].slice(0, MOST_SHOWN - unchecked.length);
  const diagnostics = [
    ...listed.map(checkedDiagnostic),
    ...unchecked.map((finding) => uncheckedDiagnostic(document, finding)),
    ...lapsed.map(lapsedDiagnostic),
  ].slice(0, MOST_SHOWN);

  const note = (message: string, severity: DiagnosticSeverity): Diagnostic => ({
    range: lineRange(document, 1),
    severity,
    source: SOURCE,
    message,
  });
  const total = counts.flagged - judgedFine + counts.unchecked + doubts.length + lapsed.length;
  if (diagnostics.length < total) {
    diagnostics.push(
      note(
        `Showing ${diagnostics.length} of ${plural(total, 'finding')}, the worst first. Scan the file to list more.`,
        DiagnosticSeverity.Information,
      ),
    );
  }
  if (failure !== undefined) {
    diagnostics.push(
      note(`Not checked${waiting > 0 ? ` (${plural(waiting, 'passage')})` : ''}: ${failure}`, DiagnosticSeverity.Error),
    );
  }
  const unsent = unsentTo === undefined ? 0 : waiting;
  if (unsent > 0) {
    const message = `Not checked (${plural(unsent, 'passage')}): text goes to ${String(unsentTo)} only when you scan the saved file.`;
    diagnostics.push(note(message, DiagnosticSeverity.Information));
  }
  const pending = failure === undefined ? waiting - unsent : 0;
  counts.unchecked += waiting - pending;
  const suspects = flagged.flatMap(shadedIn);
  const { uri, version } = document;
  return {
    state: { uri, version, counts, judgedFine, pending, criterion, unsent, suspects, failure },
    diagnostics,
    listed,
  };
}

/** A row that only its characters flag has no suspect words. */
function shadedIn(finding: Checked): DocumentState['suspects'] {
  const isSuspect = finding.score > finding.threshold;
  const words = isSuspect ? suspectWords(finding.evidence) : [];
  const altered = isSuspect ? (finding.evidence.alteration?.words ?? []) : [];
  return [
    ...words.map((word) => ({ range: rangeOf(finding, word), probability: replacedProbability(word) })),
    ...[...altered, ...finding.oddities].map((span) => ({ range: rangeOf(finding, span), probability: 1 })),
  ];
}

function checkedDiagnostic(finding: Checked): Diagnostic {
  const code = kindOf(finding) ?? 'label';
  return {
    range: rangeOf(finding, extentOf(finding)),
    severity: code === 'label' ? DiagnosticSeverity.Information : DiagnosticSeverity.Warning,
    source: SOURCE,
    code,
    message: headlineOf(groundsOf(finding), finding, finding.review?.verdict),
  };
}

function lapsedDiagnostic({ passage, verdict }: DocumentReviews['lapsed'][number]): Diagnostic {
  return {
    range: wholeRangeOf(passage),
    severity: DiagnosticSeverity.Information,
    source: SOURCE,
    code: 'lapsed',
    message: `The verdict "${verdict}" has lapsed, because the text or its label has changed.`,
  };
}

function uncheckedDiagnostic(document: TextDocument, { origin, reason }: Unchecked): Diagnostic {
  return {
    range: lineRange(document, origin.line ?? 1),
    severity: DiagnosticSeverity.Information,
    source: SOURCE,
    code: 'unchecked',
    message: `Not checked: ${reason}.`,
  };
}

function lineRange(document: TextDocument, line: number): Range {
  const text = document.getText(Range.create(line - 1, 0, line, 0));
  return Range.create(line - 1, 0, line - 1, text.trimEnd().length);
}

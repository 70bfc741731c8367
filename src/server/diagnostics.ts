import { type Diagnostic, DiagnosticSeverity, Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { type Checked, type Finding, noCounts, type Unchecked } from '../core/finding';
import { describeScore, describeShift, excerpt, plural } from '../core/phrases';
import { textOf } from '../core/span';
import { replacedProbability, suspectWords } from '../core/words';
import type { DocumentState } from '../protocol';
import { rangeOf } from './ranges';

const SOURCE = 'RTD-Guard';

/** The editor draws 500 squiggles in a file and drops the rest without a word. Two are kept for our own notes. */
const MOST_SHOWN = 498;

export interface Presentation {
  readonly state: DocumentState;
  readonly diagnostics: Diagnostic[];
  /** Those that are shown. */
  readonly flagged: Checked[];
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
  { failure, unsentTo }: Halt,
): Presentation {
  const counts = noCounts();
  for (const { status } of findings) counts[status]++;
  const flagged = findings
    .filter((finding): finding is Checked => finding.status === 'flagged')
    .sort((a, b) => b.evidence.score - a.evidence.score)
    .slice(0, MOST_SHOWN);
  const unchecked = findings.filter((finding) => finding.status === 'unchecked').slice(0, MOST_SHOWN - flagged.length);
  const diagnostics = [
    ...flagged.map(flaggedDiagnostic),
    ...unchecked.map((finding) => uncheckedDiagnostic(document, finding)),
  ];

  const note = (message: string, severity: DiagnosticSeverity): Diagnostic => ({
    range: lineRange(document, 1),
    severity,
    source: SOURCE,
    message,
  });
  const total = counts.flagged + counts.unchecked;
  if (diagnostics.length < total) {
    diagnostics.push(
      note(
        `Showing ${diagnostics.length} of ${plural(total, 'finding')}, the worst first. Scan the file to list them all.`,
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
  const suspects = flagged.flatMap((finding) =>
    suspectWords(finding.evidence).map((word) => ({
      range: rangeOf(finding, word),
      probability: replacedProbability(word),
    })),
  );
  const { uri, version } = document;
  return {
    state: { uri, version, counts, pending, unsent, suspects, failure },
    diagnostics,
    flagged,
  };
}

function flaggedDiagnostic(finding: Checked): Diagnostic {
  const { text, evidence, threshold } = finding;
  const words = suspectWords(evidence).map((word) => `"${excerpt(textOf(text, word), 40)}"`);
  return {
    range: rangeOf(finding, evidence.window),
    severity: DiagnosticSeverity.Warning,
    source: SOURCE,
    code: 'substitution',
    message: `Possibly reworded: ${describeShift(evidence.before, evidence.after)} after masking ${words.join(', ')} (${describeScore(evidence.score, threshold)}).`,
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

import { type Diagnostic, DiagnosticSeverity, Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import {
  type Checked,
  extentOf,
  type Finding,
  isLabelDoubt,
  kindOf,
  noCounts,
  type Rule,
  type Unchecked,
} from '../core/finding';
import { describeScore, plural } from '../core/phrases';
import { describeOddities, describeWords } from '../core/reasons';
import { replacedProbability, suspectWords } from '../core/words';
import { type DocumentState, EDITOR_LIMITS } from '../protocol';
import { rangeOf } from './ranges';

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
  rule: Rule | undefined,
  { failure, unsentTo }: Halt,
): Presentation {
  const counts = noCounts();
  for (const { status } of findings) counts[status]++;
  const flagged = findings
    .filter((finding): finding is Checked => finding.status === 'flagged')
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_SHOWN);
  const unchecked = findings.filter((finding) => finding.status === 'unchecked').slice(0, MOST_SHOWN - flagged.length);
  const doubts = findings.filter((finding): finding is Checked => isLabelDoubt(finding));
  const listed = [...flagged, ...doubts].slice(0, MOST_SHOWN - unchecked.length);
  const diagnostics = [
    ...listed.map(checkedDiagnostic),
    ...unchecked.map((finding) => uncheckedDiagnostic(document, finding)),
  ];

  const note = (message: string, severity: DiagnosticSeverity): Diagnostic => ({
    range: lineRange(document, 1),
    severity,
    source: SOURCE,
    message,
  });
  const total = counts.flagged + counts.unchecked + doubts.length;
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
    state: { uri, version, counts, pending, rule, unsent, suspects, failure },
    diagnostics,
    listed,
  };
}

/** A row that only its characters flag has no suspect words. */
function shadedIn(finding: Checked): DocumentState['suspects'] {
  const words = finding.score > finding.threshold ? suspectWords(finding.evidence) : [];
  return [
    ...words.map((word) => ({ range: rangeOf(finding, word), probability: replacedProbability(word) })),
    ...finding.oddities.map((oddity) => ({ range: rangeOf(finding, oddity), probability: 1 })),
  ];
}

/** For the Problems list. The hover adds the whole reason. */
const HEADLINES: Readonly<Record<'substitution' | 'characters' | 'label', (finding: Checked) => string>> = {
  substitution: (finding) =>
    `Possibly reworded: ${describeWords(finding.text, finding.evidence) ?? 'the victim is unsure'} (${describeScore(finding)}).`,
  characters: ({ text, oddities }) => `Odd characters: ${describeOddities(text, oddities)}.`,
  label: ({ contradicted = '' }) => `Possible label error: the victim does not say ${contradicted}.`,
};

function checkedDiagnostic(finding: Checked): Diagnostic {
  const code = kindOf(finding) ?? 'label';
  return {
    range: rangeOf(finding, extentOf(finding)),
    severity: code === 'label' ? DiagnosticSeverity.Information : DiagnosticSeverity.Warning,
    source: SOURCE,
    code,
    message: HEADLINES[code](finding),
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

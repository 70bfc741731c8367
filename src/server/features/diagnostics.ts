/** Every diagnostic is built here, whether its finding comes from an open document or from a scan. */
import { type Diagnostic, DiagnosticSeverity, Range } from 'vscode-languageserver';
import { URI } from 'vscode-uri';
import { describePlace, type Origin } from '../../core/passage';
import { isError, type Rule } from '../../core/signal';
import { count, plural } from '../../core/wording/phrases';
import { EDITOR_LIMITS } from '../../protocol';

/** A row of a binary file has no range, and is named by its place. */
interface Whereabouts {
  readonly range: Range | undefined;
  readonly place?: string;
  /** The passage by itself, for where its file cannot show it. The diagnostic's code links to it. */
  readonly record?: string;
}

const TOP = Range.create(0, 0, 0, 0);

export function signalDiagnostic(
  rule: Rule,
  headline: string,
  { range, place, record }: Whereabouts,
  related: readonly Origin[],
): Diagnostic {
  return {
    ...note(range ? headline : `${place ?? ''}: ${headline}`, range),
    ...(isError(rule) && { severity: DiagnosticSeverity.Warning }),
    code: rule.id,
    relatedInformation:
      related.length === 0
        ? undefined
        : related.map((origin) => ({
            location: locationOfRow(origin),
            message: `The other row: ${describePlace(origin) ?? ''}`,
          })),
    codeDescription: record === undefined ? undefined : { href: record },
  };
}

export function locationOfRow({ file, line = 1, column = 1 }: Origin): { uri: string; range: Range } {
  return { uri: URI.file(file).toString(), range: Range.create(line - 1, column - 1, line - 1, column - 1) };
}

export function uncheckedDiagnostic(reason: string, { range, place }: Whereabouts): Diagnostic {
  const where = range || place === undefined ? '' : ` (${place})`;
  return { ...note(`Not checked${where}: ${reason}.`, range), code: 'unchecked' };
}

/** How a message about many unchecked rows begins. */
export function notChecked(rows: number): string {
  return `Not checked${rows > 0 ? ` (${plural(rows, 'row')})` : ''}`;
}

export function lapsedDiagnostic(verdict: string, range: Range): Diagnostic {
  const message = `The verdict "${verdict}" has lapsed, because the text or its label has changed.`;
  return { ...note(message, range), code: 'lapsed' };
}

export function failureDiagnostic(message: string, range: Range): Diagnostic {
  return { ...note(message, range), severity: DiagnosticSeverity.Error };
}

export function note(message: string, range = TOP): Diagnostic {
  return { range, severity: DiagnosticSeverity.Information, source: 'RTD-Guard', message };
}

/** As many as the editor draws, and a note if there are more, which ends with the advice. */
export function withinLimit(all: readonly Diagnostic[], total: number, advice: string, range = TOP): Diagnostic[] {
  const shown = all.slice(0, EDITOR_LIMITS.diagnostics);
  if (shown.length < EDITOR_LIMITS.diagnostics || total <= shown.length) return shown;
  const message = `Showing ${count(shown.length)} of ${plural(total, 'finding')}, the worst first. ${advice}`;
  return [...shown, note(message, range)];
}

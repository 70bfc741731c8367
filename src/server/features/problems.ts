import { sum } from 'd3-array';
import { type Diagnostic, type PublishDiagnosticsParams, Range } from 'vscode-languageserver';
import type { ListedFinding, Listing } from '../../protocol';
import { signalDiagnostic, uncheckedDiagnostic, withinLimit } from './diagnostics';

/** The editor's Problems list. A document that is checked as it is edited shows that check, and any other file its last scan. */
export class Problems {
  private readonly fromScans = new Map<string, Diagnostic[]>();
  private readonly checkedLive = new Set<string>();

  constructor(private readonly send: (params: PublishDiagnosticsParams) => void) {}

  showDocument(params: PublishDiagnosticsParams): void {
    this.checkedLive.add(params.uri);
    this.send(params);
  }

  releaseDocument(uri: string): void {
    this.checkedLive.delete(uri);
    this.showScan(uri);
  }

  /** @param uris of all the files that have a listing, changed or not. */
  showScans(changed: readonly Listing[], uris: readonly string[]): void {
    const listed = new Set(uris);
    const gone = [...this.fromScans.keys()].filter((uri) => !listed.has(uri));
    for (const uri of gone) this.fromScans.delete(uri);
    for (const listing of changed) this.fromScans.set(listing.uri, diagnosticsOf(listing));
    for (const uri of [...gone, ...changed.map((listing) => listing.uri)]) this.showScan(uri);
  }

  private showScan(uri: string): void {
    if (!this.checkedLive.has(uri)) this.send({ uri, diagnostics: this.fromScans.get(uri) ?? [] });
  }
}

function diagnosticsOf({ isOutdated, findings, counts, judgedFine, warnings }: Listing): Diagnostic[] {
  const total = counts.flagged - judgedFine + counts.unchecked + sum(warnings, ({ passages }) => passages);
  return isOutdated ? [] : withinLimit(findings.map(diagnosticOf), total, 'The review desk has them all.');
}

function diagnosticOf(finding: ListedFinding): Diagnostic {
  if (finding.status !== 'unchecked') return signalDiagnostic(finding.rule, finding.headline, finding.location);
  const { line, place, reason } = finding;
  const range = line === undefined ? undefined : Range.create(line - 1, 0, line - 1, 0);
  return uncheckedDiagnostic(reason, { range, place });
}

import { Diagnostic, DiagnosticSeverity, Disposable, languages, Range, Uri, window } from 'vscode';
import { count, plural } from '../../core/phrases';
import { EDITOR_LIMITS, type Listing, type ListedFinding, toServer } from '../../protocol';
import type { DocumentStates } from '../document-states';
import type { Findings } from '../findings';
import { fromWire } from '../ranges';
import type { Server } from '../server';

/** Puts the findings of scans in the Problems list, for the files that are not being checked as they are edited. */
export class ScanDiagnostics implements Disposable {
  private readonly collection = languages.createDiagnosticCollection('RTD-Guard scans');
  private shown = new Map<string, Listing>();
  private readonly listeners: Disposable;

  constructor(
    private readonly findings: Findings,
    private readonly states: DocumentStates,
    private readonly server: Server,
  ) {
    this.listeners = Disposable.from(
      this.collection,
      findings.onDidChange(() => {
        this.update();
        this.watchVisible();
      }),
      states.onDidChangeChecked(() => this.update()),
      window.onDidChangeVisibleTextEditors(() => this.watchVisible()),
    );
  }

  dispose(): void {
    this.listeners.dispose();
  }

  /** A file with findings gets its hovers and shades once it is looked at. */
  private watchVisible(): void {
    for (const { document } of window.visibleTextEditors) {
      const listing = this.findings.of(document.uri.toString());
      if (listing?.isEditable && listing.findings.length > 0) {
        void this.server.notify(toServer.watch, { uri: listing.uri });
      }
    }
  }

  private update(): void {
    const wanted = this.findings.listings.filter(
      (listing) => listing.findings.length > 0 && !this.states.isChecked(listing.uri) && !listing.isOutdated,
    );
    const before = this.shown;
    this.shown = new Map(wanted.map((listing) => [listing.uri, listing]));
    for (const uri of before.keys()) if (!this.shown.has(uri)) this.collection.delete(Uri.parse(uri));
    // One file at a time, because the editor drops the rest of a larger update after 1,100 diagnostics.
    for (const listing of wanted) {
      if (before.get(listing.uri) !== listing) this.collection.set(Uri.parse(listing.uri), diagnosticsOf(listing));
    }
  }
}

const TOP = new Range(0, 0, 0, 0);

function diagnosticsOf({ findings: items, counts, judgedFine, labelDoubts }: Listing): Diagnostic[] {
  const diagnostics = items.slice(0, EDITOR_LIMITS.diagnostics).map(diagnosticOf);
  const total = counts.flagged - judgedFine + counts.unchecked + labelDoubts;
  if (diagnostics.length === EDITOR_LIMITS.diagnostics && total > diagnostics.length) {
    const message = `Showing ${count(diagnostics.length)} of ${plural(total, 'finding')}, the worst first. The review desk has them all.`;
    diagnostics.push(new Diagnostic(TOP, message, DiagnosticSeverity.Information));
  }
  for (const diagnostic of diagnostics) diagnostic.source = 'RTD-Guard';
  return diagnostics;
}

function diagnosticOf(item: ListedFinding): Diagnostic {
  if (item.status === 'unchecked') {
    const { line, place, reason } = item;
    const range = line === undefined ? TOP : new Range(line - 1, 0, line - 1, 0);
    const message = `Not checked${line === undefined && place !== undefined ? ` (${place})` : ''}: ${reason}.`;
    return Object.assign(new Diagnostic(range, message, DiagnosticSeverity.Information), { code: 'unchecked' });
  }
  const { status, headline, hasOddCharacters } = item;
  const { range, place, record } = item.location;
  const severity = status === 'flagged' ? DiagnosticSeverity.Warning : DiagnosticSeverity.Information;
  const diagnostic = new Diagnostic(
    range ? fromWire(range) : TOP,
    range ? headline : `${place}: ${headline}`,
    severity,
  );
  const kind = hasOddCharacters ? 'characters' : 'substitution';
  // The code is a link to the passage by itself, for where its file cannot show it.
  diagnostic.code = { value: status === 'flagged' ? kind : 'label', target: Uri.parse(record) };
  return diagnostic;
}

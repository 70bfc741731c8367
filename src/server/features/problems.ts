import { sum } from 'd3-array';
import { type Diagnostic, type PublishDiagnosticsParams, Range } from 'vscode-languageserver';
import { rejectedIn } from '../../core/totals';
import { UNREACHED } from '../../core/finding';
import type { DocumentState, ListedFinding, Listing } from '../../protocol';
import { notChecked, note, signalDiagnostic, uncheckedDiagnostic, withinLimit } from './diagnostics';

interface Check {
  readonly state: DocumentState;
  readonly diagnostics: Diagnostic[];
}

interface Editor {
  readonly sendDiagnostics: (params: PublishDiagnosticsParams) => void;
  readonly sendState: (state: DocumentState) => void;
  /** Whether a file's listing is of its text and settings as they are now. */
  readonly holds: (uri: string) => boolean;
  /** Whether the file is in a scan that is paused. Every view then shows how far that has come. */
  readonly isPaused: (uri: string) => boolean;
}

/**
 * The Problems list, and the state of each open document. A document shows its own check, which follows every
 * keystroke, unless the file's results know more: while its models open, say, or if the cache has lost its evidence.
 */
export class Problems {
  private readonly listings = new Map<string, Listing>();
  private readonly checks = new Map<string, Check>();
  /** The checks that the editor shows. It has moved their diagnostics along with any edit, so they are not sent again. */
  private readonly shown = new WeakSet<Check>();

  constructor(private readonly editor: Editor) {}

  showDocument(state: DocumentState, diagnostics: Diagnostic[]): void {
    this.checks.set(state.uri, { state, diagnostics });
    this.show(state.uri);
  }

  releaseDocument(uri: string): void {
    this.checks.delete(uri);
    this.show(uri);
  }

  /** @param uris of all the files that have a listing, changed or not. */
  showScans(changed: readonly Listing[], uris: readonly string[]): void {
    const listed = new Set(uris);
    const gone = [...this.listings.keys()].filter((uri) => !listed.has(uri));
    for (const uri of gone) this.listings.delete(uri);
    for (const listing of changed) this.listings.set(listing.uri, listing);
    for (const uri of [...gone, ...changed.map((listing) => listing.uri)]) this.show(uri);
  }

  /** The file's results, if they still hold and are what the editor shows of it. */
  listingShownFor(uri: string): Listing | undefined {
    const [listing, state] = [this.listings.get(uri), this.checks.get(uri)?.state];
    const unknown = state && !this.editor.isPaused(uri) ? state.totals.counts.unchecked + state.pending : Infinity;
    return listing && listing.totals.counts.unchecked < unknown && this.editor.holds(uri) ? listing : undefined;
  }

  private show(uri: string): void {
    const { sendDiagnostics, sendState } = this.editor;
    const [listing, check] = [this.listings.get(uri), this.checks.get(uri)];
    if (!check) return sendDiagnostics({ uri, diagnostics: listing ? diagnosticsOf(listing) : [] });
    const { state } = check;
    if (listing && this.listingShownFor(uri)) {
      const { totals, needsScan, method } = listing;
      this.shown.delete(check);
      sendDiagnostics({ uri, diagnostics: diagnosticsOf(listing) });
      sendState({ ...state, totals, needsScan, criterion: method?.criterion, pending: 0, failure: undefined });
    } else if (!this.shown.has(check)) {
      this.shown.add(check);
      sendDiagnostics({ uri, version: state.version, diagnostics: check.diagnostics });
      sendState(state);
    }
  }
}

function diagnosticsOf({ findings, totals, needsScan, awaitingScan, unreached }: Listing): Diagnostic[] {
  const { counts, verdicts, warnings } = totals;
  const all = findings.flatMap(diagnosticsAt);
  const rows =
    counts.flagged -
    verdicts.fine +
    counts.unchecked -
    awaitingScan -
    unreached +
    rejectedIn(totals) +
    sum(warnings, (warning) => warning.rows);
  const diagnostics = withinLimit(all, rows + all.length - findings.length, 'The review desk has them all.');
  if (needsScan !== undefined) diagnostics.push(note(`${notChecked(awaitingScan)}: ${needsScan}.`));
  if (unreached > 0) diagnostics.push(note(`${notChecked(unreached)}: ${UNREACHED}.`));
  return diagnostics;
}

function diagnosticsAt(finding: ListedFinding): Diagnostic[] {
  if (finding.status !== 'unchecked') {
    return [finding, ...finding.otherParts].map((part) =>
      signalDiagnostic(part.rule, part.headline, part.location, part.related),
    );
  }
  const { line, place, reason } = finding;
  const range = line === undefined ? undefined : Range.create(line - 1, 0, line - 1, 0);
  return [uncheckedDiagnostic(reason, { range, place })];
}

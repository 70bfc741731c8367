import { Disposable, window } from 'vscode';
import { toServer } from '../../protocol';
import type { Findings } from '../findings';
import type { Server } from '../language-server';

/** A scanned file with findings gets its hovers and shades once it is looked at. */
export function watchScannedDocuments(findings: Findings, server: Server): Disposable {
  const watch = (): void => {
    for (const { document } of window.visibleTextEditors) {
      const listing = findings.of(document.uri.toString());
      if (listing?.isEditable && listing.findings.length > 0) void server.notify(toServer.watch, { uri: listing.uri });
    }
  };
  return Disposable.from(findings.onDidChange(watch), window.onDidChangeVisibleTextEditors(watch));
}

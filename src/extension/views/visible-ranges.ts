import { Disposable, window } from 'vscode';
import type { Range } from 'vscode-languageclient';
import { toServer } from '../../protocol';
import type { Server } from '../language-server';
import { toWire } from '../ranges';

const SETTLE_MS = 80;

/** Tells the server what is on screen, which it then checks first. */
export function reportVisibleRanges(server: Server): Disposable {
  let timer: NodeJS.Timeout | undefined;
  const report = (): void => {
    const visible: Record<string, Range[]> = {};
    for (const { document, visibleRanges } of window.visibleTextEditors) {
      (visible[document.uri.toString()] ??= []).push(...visibleRanges.map(toWire));
    }
    if (server.isRunning) void server.notify(toServer.visibleRanges, visible);
  };
  const reportSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(report, SETTLE_MS);
  };
  return Disposable.from(
    window.onDidChangeVisibleTextEditors(reportSoon),
    window.onDidChangeTextEditorVisibleRanges(reportSoon),
    server.onDidChangeRunning(reportSoon),
    { dispose: () => clearTimeout(timer) },
  );
}

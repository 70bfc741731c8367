import { Disposable, type Uri, window, workspace } from 'vscode';
import { CONFIGURATION_FILE } from '../core/options';
import { VERDICTS_FILE } from '../core/review';
import { toServer } from '../protocol';
import type { Server } from './language-server';

/** A save or a checkout is many events. */
const GATHERING_MS = 100;

/** Tells the server what happens to files, so that it can keep its results true. */
export function reportFileEvents(server: Server): Disposable {
  const watcher = workspace.createFileSystemWatcher('**/*');
  let events: Record<'changed' | 'created', string[]> | undefined;
  const gather = (kind: 'changed' | 'created', uri?: Uri): void => {
    if (!server.isRunning || (uri && uri.scheme !== 'file')) return;
    if (!events) {
      const gathered = (events = { changed: [], created: [] });
      setTimeout(() => ((events = undefined), void server.notify(toServer.filesChanged, gathered)), GATHERING_MS);
    }
    if (uri) events[kind].push(uri.toString());
  };
  return Disposable.from(
    watcher,
    watcher.onDidChange((uri) => gather('changed', uri)),
    watcher.onDidDelete((uri) => gather('changed', uri)),
    watcher.onDidCreate((uri) => gather('created', uri)),
    // Files outside the workspace are not watched.
    window.onDidChangeWindowState(({ focused }) => focused && gather('changed')),
    workspace.onDidSaveTextDocument(({ uri }) => gather('changed', uri)),
    // This starts the server, since fields may have been chosen for a file that was never scanned.
    workspace.onDidRenameFiles(async ({ files }) => {
      const renames = files
        .filter(({ oldUri }) => oldUri.scheme === 'file')
        .map(({ oldUri, newUri }) => ({ from: oldUri.toString(), to: newUri.toString() }));
      const matters =
        server.isRunning ||
        (await workspace.findFiles(`**/{${CONFIGURATION_FILE},${VERDICTS_FILE}}`, undefined, 1)).length > 0;
      if (matters) await server.notify(toServer.renamed, { renames });
    }),
  );
}

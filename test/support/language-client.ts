import { PassThrough } from 'node:stream';
import { join } from 'node:path';
import {
  CancellationTokenSource,
  createConnection,
  createMessageConnection,
  Range,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-languageserver/node';
import { URI } from 'vscode-uri';
import { forPanel, toExtension, toServer } from '../../src/protocol';
import { serve } from '../../src/server/serve';
import { ROOT } from './files';

export const uriOf = (path: string) => URI.file(path).toString();

/** The chosen row of a page, as the desk names it in a verdict. */
export const targetIn = ({ chosen: { panelText, row } }) => ({ ...panelText, rules: row.rules });

/** The whole language server in this process, and what an editor would hold of its messages. */
export async function languageClient(given: { folders: string[]; storage: string; [setting: string]: unknown }) {
  const settings = { options: {}, include: [], checksScanned: true, isTrusted: true, typingHosts: [], ...given };
  const [up, down] = [new PassThrough(), new PassThrough()];
  const server = createConnection(new StreamMessageReader(up), new StreamMessageWriter(down));
  const client = createMessageConnection(new StreamMessageReader(down), new StreamMessageWriter(up));
  const stop = serve(server, { installation: join(ROOT, 'dist'), debounceMs: 0 });
  const [listings, diagnostics, states, versions] = [new Map(), new Map(), new Map(), new Map()];
  const [notices, progress] = [[], []];
  client.onNotification(toExtension.scanProgress.method, (sent) => void progress.push(sent));
  client.onRequest(toExtension.openGate.method, () => ({ key: undefined }));
  client.onNotification(toExtension.notice.method, (notice) => void notices.push(notice));
  client.onNotification('textDocument/publishDiagnostics', (sent) => void diagnostics.set(sent.uri, sent.diagnostics));
  client.onNotification(toExtension.documentState.method, (state) => void states.set(state.uri, state));
  client.onNotification(toExtension.documentReleased.method, ({ uri }) => void states.delete(uri));
  client.onNotification(toExtension.listings.method, ({ changed, uris }) => {
    for (const listing of changed) listings.set(listing.uri, listing);
    for (const uri of listings.keys()) if (!uris.includes(uri)) listings.delete(uri);
  });
  server.listen();
  client.listen();
  await client.sendRequest('initialize', { capabilities: {}, initializationOptions: settings });

  const request = (name: string, params: object) =>
    client.sendRequest({ ...toServer, ...forPanel }[name].method, params);
  const notify = (name: string, params: object) => client.sendNotification(toServer[name].method, params);
  return {
    ...{ listings, diagnostics, states, notices, progress, versions, request, notify },
    configure: (changes: object) => notify('configure', Object.assign(settings, changes)),
    page: (query = {}, cursor = {}, top = undefined) =>
      request('page', { query: { show: 'findings', ...query }, cursor, top }),
    startScan(params: object, { isPaused = false } = {}) {
      const cancellation = new CancellationTokenSource();
      progress.length = 0;
      const ended = client.sendRequest(toServer.scan.method, params, cancellation.token);
      if (isPaused) void notify('pauseScan', { isPaused });
      return { ended, cancel: () => (cancellation.cancel(), ended) };
    },
    hover: (path: string, line: number, character: number) =>
      client.sendRequest('textDocument/hover', { textDocument: { uri: uriOf(path) }, position: { line, character } }),
    quickFixes: (path: string, line: number, character = 0) =>
      client.sendRequest('textDocument/codeAction', {
        textDocument: { uri: uriOf(path) },
        range: Range.create(line, character, line, character),
        context: { diagnostics: [] },
      }),
    /** Opens the file with this text, or changes it to that. */
    edit(path: string, text: string) {
      const [uri, version] = [uriOf(path), (versions.get(uriOf(path)) ?? 0) + 1];
      versions.set(uri, version);
      return version === 1
        ? client.sendNotification('textDocument/didOpen', { textDocument: { uri, version, text, languageId: '' } })
        : client.sendNotification('textDocument/didChange', {
            textDocument: { uri, version },
            contentChanges: [{ text }],
          });
    },
    close(path: string) {
      versions.delete(uriOf(path));
      return client.sendNotification('textDocument/didClose', { textDocument: { uri: uriOf(path) } });
    },
    stop() {
      stop();
      client.dispose();
    },
  };
}

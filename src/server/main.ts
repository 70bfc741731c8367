import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  type CancellationToken,
  createConnection,
  TextDocuments,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { URI } from 'vscode-uri';
import { type Attempt, messageOf } from '../core/failure';
import type { Observer } from '../core/observer';
import { modelsNeededBy } from '../detectors/index';
import { describeDownload } from '../inference/inventory';
import { type EditorSettings, toExtension, toServer } from '../protocol';
import { Engine, type Gate } from '../scan/engine';
import { Turns } from '../scan/turns';
import { DiskCache } from '../store/disk-cache';
import { NO_CACHE } from '../store/result-cache';
import { calibrateOn } from './calibration';
import { testConnection } from './connection-test';
import { DiskScans } from './disk-scan';
import { explain, probe } from './explanations';
import { previewFields } from './field-preview';
import { hoverAt } from './hover';
import { OpenDocuments } from './open-documents';
import type { Services } from './services';
import { fitStandInOn } from './stand-in';
import { subjectAt } from './subject';
import { Workspace } from './workspace';

const connection = createConnection();
const documents = new TextDocuments(TextDocument);

connection.onInitialize(({ initializationOptions }) => {
  serve(initializationOptions as EditorSettings);
  return { capabilities: { textDocumentSync: TextDocumentSyncKind.Incremental, hoverProvider: true } };
});
documents.listen(connection);
connection.listen();

function serve(settings: EditorSettings): void {
  const observer = observerOverConnection();
  const cache = settings.noCache ? NO_CACHE : new DiskCache(settings, observer);
  const gate: Gate = ({ origin }) => connection.sendRequest(toExtension.openGate, { origin });
  const engine = new Engine({
    installation: __dirname,
    cache,
    observer,
    env: process.env,
    gate,
  });
  const workspace = new Workspace(settings, observer);
  const recordAt: Services['recordAt'] = (uri) => connection.sendRequest(toExtension.recordAt, { uri });
  const services: Services = { engine, workspace, observer, recordAt, turns: new Turns() };
  const open = new OpenDocuments(documents, services, {
    publish(state, diagnostics) {
      void connection.sendDiagnostics({ uri: state.uri, version: state.version, diagnostics });
      void connection.sendNotification(toExtension.documentState, state);
    },
    release(uri) {
      void connection.sendDiagnostics({ uri, diagnostics: [] });
      void connection.sendNotification(toExtension.documentReleased, { uri });
    },
  });

  connection.onNotification(toServer.configure, (changed) => {
    workspace.configure(changed);
    engine.refresh();
    open.recheckAll();
  });
  connection.onNotification(toServer.watch, ({ uri }) => open.watch(uri));
  connection.onNotification(toServer.visibleRanges, (ranges) => open.setVisible(ranges));
  connection.onHover(({ textDocument, position }) =>
    hoverAt(textDocument.uri, open.listedIn(textDocument.uri), position),
  );
  connection.onRequest(
    toServer.pendingDownload,
    async ({ uri, choice }) =>
      (await describeDownload(engine.library, Object.values(modelsNeededBy(workspace.optionsFor(uri, choice))))) ??
      null,
  );
  connection.onRequest(toServer.testConnection, (test, token) =>
    attempt(token, (signal) => testConnection(test, services, signal)),
  );
  connection.onRequest(toServer.subjectAt, ({ uri, range }) => subjectAt(documents.get(uri), range, services));
  connection.onRequest(toServer.explain, (subject, token) =>
    attempt(token, (signal) => explain(subject, services, signal)).finally(() => open.recheckRecords()),
  );
  connection.onRequest(toServer.probe, (request, token) =>
    attempt(token, (signal) => probe(request, services, signal)),
  );

  const scans = new DiskScans(services, (progress) => connection.sendNotification(toExtension.scanProgress, progress));
  connection.onRequest(toServer.scan, (request, token) =>
    attempt(token, (signal) => scans.run(request, signal)).finally(() => open.recheckAll()),
  );
  connection.onNotification(toServer.pauseScan, ({ isPaused }) => scans.setPaused(isPaused));
  connection.onRequest(toServer.previewFields, ({ uri }, token) =>
    attempt(token, (signal) => previewFields(uri, workspace, signal)),
  );
  connection.onRequest(toServer.saveFields, ({ uri, choice }, token) =>
    attempt(token, () => Promise.resolve({ path: workspace.saveFields(URI.parse(uri).fsPath, choice) })),
  );

  const onSteps = (done: number, total: number): void =>
    void connection.sendNotification(toExtension.steps, { done, total });
  connection.onRequest(toServer.calibrate, (request, token) =>
    attempt(token, (signal) => calibrateOn(request, services, signal, onSteps)),
  );
  connection.onRequest(toServer.fitStandIn, (request, token) =>
    attempt(token, (signal) => fitStandInOn(request, services, signal, onSteps)),
  );
  process.on('exit', () => engine.close());
}

/** Where the protocol's way to cancel and to fail meets ours. */
async function attempt<T extends object>(
  token: CancellationToken,
  work: (signal: AbortSignal) => Promise<Attempt<T>>,
): Promise<Attempt<T>> {
  const controller = new AbortController();
  const listener = token.onCancellationRequested(() => controller.abort());
  try {
    return await work(controller.signal);
  } catch (error) {
    return { reason: controller.signal.aborted ? 'It was cancelled.' : messageOf(error) };
  } finally {
    listener.dispose();
  }
}

function observerOverConnection(): Observer {
  let reportedAt = 0;
  return {
    notice: (notice) => void connection.sendNotification(toExtension.notice, notice),
    download(progress) {
      if (!progress.ended && performance.now() - reportedAt < 200) return;
      reportedAt = performance.now();
      void connection.sendNotification(toExtension.download, progress);
    },
  };
}

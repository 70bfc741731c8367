import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  type CancellationToken,
  CodeActionKind,
  createConnection,
  type RequestType,
  TextDocuments,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { URI } from 'vscode-uri';
import { modelsNeededBy } from '../checks/detectors';
import { type Attempt, messageOf } from '../core/failure';
import type { Observer } from '../core/observer';
import { VERDICTS_FILE } from '../core/review';
import { describeDownload } from '../models/inventory';
import { type EditorSettings, forPanel, toExtension, toServer } from '../protocol';
import { Engine, type Gate } from '../scan/engine/engine';
import { Scheduler } from '../scan/engine/scheduler';
import { DiskCache } from '../store/disk-cache';
import { NO_CACHE } from '../store/result-cache';
import { Verdicts } from '../store/verdicts';
import { calibrateOn, exportFile, fitStandInOn, importInto, saveReport, testConnection } from './commands';
import { Desk } from './desk/desk';
import { OpenDocuments } from './documents/open-documents';
import { explain, originals, probe } from './features/explanations';
import { previewFields } from './features/field-preview';
import { hoverAt } from './features/hover';
import { panelTextAt } from './features/panel-text';
import { Problems } from './features/problems';
import { quickFixesAt } from './features/quick-fixes';
import { dataFileOf } from './paths';
import { DiskScans } from './results/disk-scans';
import { Results } from './results/results';
import type { Services } from './services';
import { Workspace } from './workspace';

/** Loading the models again takes a second or two. */
const IDLE_SECONDS = 300;

const connection = createConnection();
const documents = new TextDocuments(TextDocument);

connection.onInitialize(({ initializationOptions }) => {
  serve(initializationOptions as EditorSettings);
  return {
    capabilities: {
      textDocumentSync: TextDocumentSyncKind.Incremental,
      hoverProvider: true,
      codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
    },
  };
});
documents.listen(connection);
connection.listen();

function serve(settings: EditorSettings): void {
  const observer = observerOverConnection();
  const cache = settings.noCache ? NO_CACHE : new DiskCache(settings, observer);
  const gate: Gate = ({ origin }) => connection.sendRequest(toExtension.openGate, { origin });
  const scheduler = new Scheduler();
  const engine = new Engine({
    installation: __dirname,
    cache,
    observer,
    env: process.env,
    gate,
    inSlices: scheduler.inSlices,
    idleSeconds: IDLE_SECONDS,
  });
  const workspace = new Workspace(settings, observer);
  const verdicts = new Verdicts(observer);
  const problems = new Problems((params) => void connection.sendDiagnostics(params));
  const results = new Results(settings.storage, { engine, workspace, observer, verdicts }, (changed, uris) => {
    problems.showScans(changed, uris);
    void connection.sendNotification(toExtension.listings, { changed, uris });
  });
  const services: Services = {
    engine,
    cache,
    onSteps,
    workspace,
    observer,
    verdicts,
    recordAt: (uri) => results.recordAt(uri),
    scheduler,
    scanning: new Set(),
  };
  const open = new OpenDocuments(documents, services, {
    publish(state, diagnostics) {
      problems.showDocument({ uri: state.uri, version: state.version, diagnostics });
      void connection.sendNotification(toExtension.documentState, state);
    },
    release(uri) {
      problems.releaseDocument(uri);
      void connection.sendNotification(toExtension.documentReleased, { uri });
    },
  });

  connection.onNotification(toServer.configure, (changed) => {
    workspace.configure(changed);
    engine.refresh();
    open.recheckAll();
    results.retuneAll();
  });
  serveDocuments(services, open);
  serveScans(services, open, results);
  serveReviews(services, open, results);
  serveSetUp(services);
  process.on('exit', () => engine.close());
}

function serveDocuments(services: Services, open: OpenDocuments): void {
  connection.onNotification(toServer.watch, ({ uri }) => open.watch(uri));
  connection.onNotification(toServer.visibleRanges, (ranges) => open.setVisible(ranges));
  connection.onHover(({ textDocument: { uri }, position }) => hoverAt(uri, open.listedIn(uri), position));
  connection.onCodeAction(({ textDocument: { uri }, range }) => quickFixesAt(uri, open.listedIn(uri), range.start));
  connection.onRequest(toServer.panelTextAt, ({ uri, range }) => panelTextAt(documents.get(uri), range, services));
  handle(forPanel.explain, (request, signal) =>
    explain(request, services, signal).finally(() => open.recheckRecords()),
  );
  handle(forPanel.probe, (request, signal) => probe(request, services, signal));
  handle(forPanel.originals, (request, signal) => originals(request, services, signal));
}

function serveScans(services: Services, open: OpenDocuments, results: Results): void {
  const scans = new DiskScans(services, results, (progress) =>
    connection.sendNotification(toExtension.scanProgress, progress),
  );
  handle(toServer.scan, (request, signal) => scans.run(request, signal).finally(() => open.recheckAll()));
  connection.onNotification(toServer.pauseScan, ({ isPaused }) => scans.setPaused(isPaused));
  connection.onRequest(toServer.recordAt, ({ uri }) => results.recordAt(uri));
  connection.onRequest(toServer.locate, ({ id }) => results.locate(id));
  connection.onNotification(toServer.clearFindings, ({ uri }) =>
    results.loaded.then(() =>
      results.remove(results.logs.filter(({ scanned }) => scanned.uri === (uri ?? scanned.uri))),
    ),
  );
  connection.onNotification(toServer.touch, ({ uri }) => {
    results.touchBeside([URI.parse(uri).fsPath]);
    if (uri.endsWith(VERDICTS_FILE)) open.recheckAll();
  });
  handle(toServer.export, (request, signal) => exportFile(request, services, signal));
  handle(toServer.import, (request, signal) => importInto(request, services, signal));
  handle(toServer.report, (request, signal) => saveReport(request, services, signal));
}

function serveReviews(services: Services, open: OpenDocuments, results: Results): void {
  const desk = new Desk(results, services);
  const thenRecheck = <T>(result: T): T => (open.recheckAll(), result);
  handle(forPanel.page, (request) => desk.page(request));
  handle(forPanel.judge, (request) => desk.judge(request).then(thenRecheck));
  handle(forPanel.undo, () => desk.undo().then(thenRecheck));
  handle(forPanel.reviewOf, ({ uri, anchor }) => services.verdicts.reviewsIn(dataFileOf(uri)).of(anchor) ?? {});
  handle(forPanel.saveThreshold, ({ uri, threshold }) => thenRecheck(desk.saveThreshold(uri, threshold)));
  handle(toServer.allowWord, ({ uri, word }) => thenRecheck({ path: services.workspace.allowWord(uri, word) }));
}

function serveSetUp(services: Services): void {
  const { workspace, engine } = services;
  connection.onRequest(
    toServer.pendingDownload,
    async ({ uri, choice }) =>
      (await describeDownload(engine.library, Object.values(modelsNeededBy(workspace.optionsFor(uri, choice))))) ??
      null,
  );
  handle(toServer.testConnection, (test, signal) => testConnection(test, services, signal));
  handle(toServer.previewFields, ({ uri }, signal) => previewFields(uri, workspace, signal));
  handle(toServer.saveFields, ({ uri, choice }) => ({ path: workspace.saveFields(URI.parse(uri).fsPath, choice) }));
  handle(toServer.saveOptions, ({ uri, choice }) => ({ path: workspace.saveOptions(uri, choice) }));
  handle(toServer.calibrate, (request, signal) => calibrateOn(request, services, signal));
  handle(toServer.fitStandIn, (request, signal) => fitStandInOn(request, services, signal));
}

let steppedAt = 0;

function onSteps(done: number, total: number): void {
  if (performance.now() - steppedAt < 200) return;
  steppedAt = performance.now();
  void connection.sendNotification(toExtension.steps, { done, total });
}

/** Where the protocol's way to cancel and to fail meets ours. */
function handle<P, R extends object>(
  type: RequestType<P, Attempt<R>, void>,
  work: (params: P, signal: AbortSignal) => NoInfer<Attempt<R> | Promise<Attempt<R>>>,
): void {
  connection.onRequest(type.method, async (params: P, token: CancellationToken): Promise<object> => {
    const controller = new AbortController();
    const listener = token.onCancellationRequested(() => controller.abort());
    try {
      return await work(params, controller.signal);
    } catch (error) {
      return { reason: controller.signal.aborted ? 'It was cancelled.' : messageOf(error) };
    } finally {
      listener.dispose();
    }
  });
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

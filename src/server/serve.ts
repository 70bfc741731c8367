import { basename } from 'node:path';
import type { Connection, Position } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { CodeActionKind, TextDocuments, TextDocumentSyncKind } from 'vscode-languageserver/node';
import { CONFIGURATION_FILE, type Saved } from '../core/options';
import { VERDICTS_FILE } from '../core/review';
import { areWithin } from '../disk/paths';
import { type EditorSettings, forPanel, toExtension, toServer } from '../protocol';
import { Engine, type Gate } from '../scan/engine/engine';
import { Scheduler } from '../scan/engine/scheduler';
import { LastRuns } from '../store/last-runs';
import { Verdicts } from '../store/verdicts';
import { ChosenCache } from './chosen-cache';
import { calibrateOn, fitStandInOn, importInto } from './commands';
import { datasetsIn, planConnection, saveConnection, testConnection } from './connecting';
import { Desk } from './desk/desk';
import { OpenDocuments } from './documents/open-documents';
import type { Shown } from './documents/presentation';
import { pendingDownloadOf } from './features/downloads';
import { explain, originals, probe } from './features/explanations';
import { previewFields } from './features/field-preview';
import { hoverAt } from './features/hover';
import { panelTextAt } from './features/panel-text';
import { Problems } from './features/problems';
import { quickFixesAt } from './features/quick-fixes';
import { exportPath, saveReport } from './hand-on';
import { handlerOn, observerOver, stepsOver } from './messaging';
import { dataFileOf } from './paths';
import { patternSignalsIn } from './results/audited';
import { DiskScans } from './results/disk-scans';
import { Refresher } from './results/refresher';
import { Renames } from './results/renames';
import { Results } from './results/results';
import { ScanLog } from './results/scan-log';
import { shownAt } from './results/shown-findings';
import { changesBetween, Stamps } from './results/stamps';
import type { Services } from './services';
import { Workspace } from './workspace';

/** Loading the models again takes a second or two. */
const IDLE_SECONDS = 300;

export const DEBOUNCE_MS = 300;

interface Host {
  /** The folder of the build. */
  readonly installation: string;
  readonly debounceMs?: number;
}

/** What the handlers work with. */
interface Parts extends Services {
  readonly cache: ChosenCache;
  readonly connection: Connection;
  readonly documents: TextDocuments<TextDocument>;
  readonly open: OpenDocuments;
  readonly problems: Problems;
  readonly results: Results;
  readonly refresher: Refresher;
  readonly renames: Renames;
}

/** Wires the server to a connection. Gives the function that stops it. */
export function serve(connection: Connection, host: Host): () => void {
  const documents = new TextDocuments(TextDocument);
  let parts: Parts | undefined;
  connection.onInitialize(({ initializationOptions }) => {
    parts = partsFor(connection, documents, initializationOptions as EditorSettings, host);
    serveChanges(parts, host.debounceMs ?? DEBOUNCE_MS);
    serveDocuments(parts);
    serveScans(parts);
    serveReviews(parts);
    serveSetUp(parts);
    return {
      capabilities: {
        textDocumentSync: TextDocumentSyncKind.Incremental,
        hoverProvider: true,
        codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
      },
    };
  });
  documents.listen(connection);
  return () => {
    for (const { uri } of documents.all()) parts?.open.end(uri);
    parts?.refresher.close();
    parts?.results.publish();
    parts?.engine.close();
  };
}

function partsFor(
  connection: Connection,
  documents: TextDocuments<TextDocument>,
  settings: EditorSettings,
  host: Host,
): Parts {
  const observer = observerOver(connection);
  const cache = new ChosenCache(settings, observer);
  const gate: Gate = (target) =>
    connection.sendRequest(toExtension.openGate, target instanceof URL ? { origin: target.origin } : target);
  const [scheduler, workspace] = [new Scheduler(), new Workspace(settings, observer)];
  const { inSlices } = scheduler;
  const services: Services = {
    ...{ cache, observer, scheduler, workspace },
    engine: new Engine({ ...host, cache, observer, env: process.env, gate, inSlices, idleSeconds: IDLE_SECONDS }),
    stamps: new Stamps(documents, workspace),
    verdicts: new Verdicts(observer),
    lastRuns: new LastRuns(observer, process.env),
    scanning: { files: new Set(), isPaused: false },
    onSteps: stepsOver(connection),
    optionsOf: (uri) => ({ ...workspace.optionsFor(uri), ...results.logAt(uri)?.scanned.audit?.overrides }),
    patternsAt(uri) {
      const log = results.logAt(uri);
      return log?.scanned.audit && !holds(log) ? 'pending' : patternSignalsIn(log);
    },
    recordAt: (uri) => refresher.current('ended').then(() => results.recordAt(uri)),
  };
  const holds = ({ scanned: { uri, stamp, audit } }: ScanLog): boolean =>
    changesBetween(stamp, services.stamps.of(uri, audit?.dataset)).length === 0;
  const problems = new Problems({
    sendDiagnostics: (params) => void connection.sendDiagnostics(params),
    sendState: (state) => void connection.sendNotification(toExtension.documentState, state),
    holds: (uri) => results.isPublished(uri) && [results.of(uri) ?? []].flat().some(holds),
    isPaused: (uri) => services.scanning.isPaused && services.scanning.files.has(dataFileOf(uri)),
  });
  const results: Results = new Results(settings.storage, !settings.noCache, services, (changed, uris) => {
    problems.showScans(changed, uris);
    void connection.sendNotification(toExtension.listings, { changed, uris });
    open.followResults(changed.filter(({ auditRemarks }) => auditRemarks).map(({ uri }) => uri));
  });
  const refresher: Refresher = new Refresher({ ...services, results }, (scanned) => renames.noteGone(scanned));
  const renames = new Renames({ ...services, results, refresher });
  refresher.waitFor(refresher.ready.then(() => renames.seekAmong([])));
  const open = new OpenDocuments(
    documents,
    services,
    {
      publish: (state, diagnostics) => problems.showDocument(state, diagnostics),
      release(uri) {
        problems.releaseDocument(uri);
        void connection.sendNotification(toExtension.documentReleased, { uri });
      },
      isScanned: (uri) => results.of(uri)?.scanned.isEditable ?? false,
      onChecked: (uri, isDone) => refresher.renew([uri], { isUrgent: isDone }),
    },
    host.debounceMs ?? DEBOUNCE_MS,
  );
  return { ...services, cache, connection, documents, open, problems, results, refresher, renames };
}

/** Whatever can make a result untrue. */
function serveChanges(parts: Parts, debounceMs: number): void {
  const { connection, documents, open, workspace, cache, engine, results, refresher, renames } = parts;
  /** Itself, and the files that it is a test set of. */
  const dependingOn = (uri: string): string[] => {
    const file = dataFileOf(uri);
    const audits = results.logs.filter(({ scanned }) => areWithin([file], scanned.audit?.dataset.against ?? []));
    return [uri, ...audits.map(({ scanned }) => scanned.uri)];
  };
  documents.onDidChangeContent(({ document }) => {
    open.update(document);
    refresher.check(dependingOn(document.uri), debounceMs);
  });
  documents.onDidClose(({ document: { uri } }) => {
    open.end(uri);
    refresher.check(dependingOn(uri));
  });
  connection.onNotification(toServer.configure, (changed) => {
    const isOtherCache = cache.follow(changed);
    workspace.configure(changed);
    engine.refresh();
    for (const { uri, audit } of results.setStored(!changed.noCache)) {
      refresher.include(uri, 'its stored results were removed, as "noCache" is on', audit?.dataset);
    }
    recheck(parts);
    if (isOtherCache) refresher.renew();
  });
  connection.onNotification(toServer.filesChanged, ({ changed, created }) => {
    const paths = [...changed, ...created].map(dataFileOf);
    const verdicts = paths.filter((path) => basename(path) === VERDICTS_FILE);
    workspace.refresh();
    refresher.check();
    renames.seekAmong(created.map(dataFileOf));
    // A tolerance changes no finding, and so no stamp.
    if (paths.some((path) => basename(path) === CONFIGURATION_FILE)) results.touch([]);
    if (paths.length === 0) results.touch(results.logs);
    else if (verdicts.length > 0) results.touchBeside(verdicts);
    if (paths.length === 0 || verdicts.length > 0 || paths.some((path) => basename(path) === CONFIGURATION_FILE)) {
      open.recheckAll();
    }
  });
  connection.onNotification(toServer.renamed, ({ renames: moves }) => {
    for (const { from, to } of moves) renames.follow(dataFileOf(from), dataFileOf(to));
    recheck(parts);
  });
}

function recheck({ open, refresher }: Parts): void {
  open.recheckAll();
  refresher.check();
}

function serveDocuments(parts: Parts): void {
  const { connection, documents, open, problems, results } = parts;
  const handle = handlerOn(connection);
  connection.onNotification(toServer.visibleRanges, (ranges) => open.setVisible(ranges));
  const underlinedAt = (uri: string, position: Position): readonly Shown[] => {
    const listing = problems.listingShownFor(uri);
    return listing ? shownAt(listing, results, position) : open.listedIn(uri);
  };
  connection.onHover(({ textDocument: { uri }, position }) => hoverAt(uri, underlinedAt(uri, position), position));
  connection.onCodeAction(({ textDocument: { uri }, range: { start } }) =>
    quickFixesAt(uri, underlinedAt(uri, start), start),
  );
  connection.onRequest(toServer.panelTextAt, ({ uri, range }) => panelTextAt(documents.get(uri), range, parts));
  handle(forPanel.explain, (request, signal) => explain(request, parts, signal).finally(() => open.recheckRecords()));
  handle(forPanel.probe, (request, signal) => probe(request, parts, signal));
  handle(forPanel.originals, (request, signal) => originals(request, parts, signal));
}

function serveScans(parts: Parts): void {
  const { connection, documents, open, results, refresher } = parts;
  const handle = handlerOn(connection);
  const scans = new DiskScans(parts, (progress) => connection.sendNotification(toExtension.scanProgress, progress));
  /** What a command has checked is in the cache, where the views find it. */
  const thenRenew = <T>(work: Promise<T>): Promise<T> => work.finally(() => (recheck(parts), refresher.renew()));
  handle(toServer.scan, (request, signal) =>
    scans.run(request, signal).finally(() => {
      open.recheckAll();
      // A document's own check may have come further than a scan that was cancelled.
      refresher.renew(documents.keys());
    }),
  );
  connection.onNotification(toServer.pauseScan, ({ isPaused }) => (scans.setPaused(isPaused), open.recheckAll()));
  connection.onRequest(toServer.recordAt, ({ uri }) => parts.recordAt(uri));
  connection.onRequest(toServer.locate, ({ id }) => refresher.current('ended').then(() => results.locate(id)));
  connection.onNotification(toServer.clearFindings, async ({ uri }) => {
    await refresher.ready;
    results.remove(results.logs.filter(({ scanned }) => scanned.uri === (uri ?? scanned.uri)));
  });
  handle(toServer.export, (request, signal) => thenRenew(exportPath(request, parts, signal)));
  handle(toServer.import, (request, signal) => thenRenew(importInto(request, parts, signal)));
  handle(toServer.report, (request, signal) => thenRenew(saveReport(request, parts, signal)));
  handle(toServer.calibrate, (request, signal) => thenRenew(calibrateOn(request, parts, signal)));
}

function serveReviews(parts: Parts): void {
  const { connection, open, results, refresher, verdicts, workspace } = parts;
  const [handle, desk] = [
    handlerOn(connection),
    new Desk(results, refresher, parts, (uri, row) => open.traceIn(uri, row)),
  ];
  const thenRecheck = <T>(result: T): T => (open.recheckAll(), result);
  handle(forPanel.page, (request) => desk.page(request));
  handle(forPanel.judge, (request) => desk.judge(request).then(thenRecheck));
  handle(forPanel.undo, () => desk.undo().then(thenRecheck));
  handle(forPanel.dismissLapsed, ({ uri }) => desk.dismissLapsed(uri).then(thenRecheck));
  handle(forPanel.spotCheck, (request) => desk.changeSpotCheck(request));
  handle(forPanel.reviewOf, ({ uri, anchor }) => verdicts.reviewsIn(dataFileOf(uri)).of(anchor) ?? {});
  handle(forPanel.saveThreshold, ({ uri, threshold }) => saved(desk.saveThreshold(uri, threshold), parts));
  handle(toServer.allowWord, ({ uri, word }) => saved(workspace.allowWord(uri, word), parts));
}

function serveSetUp(parts: Parts): void {
  const { connection, workspace, engine } = parts;
  const handle = handlerOn(connection);
  connection.onRequest(
    toServer.pendingDownload,
    async (command) => (await pendingDownloadOf(command, workspace, engine.library)) ?? null,
  );
  handle(toServer.findDatasets, (_, signal) => datasetsIn(parts, signal));
  handle(toServer.testConnection, (request, signal) => testConnection(request, parts, signal));
  handle(toServer.planConnection, (request, signal) => planConnection(request, parts, signal));
  handle(toServer.saveConnection, async (request, signal) =>
    saved(await saveConnection(request, parts, signal), parts),
  );
  handle(toServer.previewFields, ({ uri }, signal) => previewFields(uri, workspace, signal));
  handle(toServer.saveFields, ({ uri, choice }) => saved(workspace.choices.save([dataFileOf(uri)], choice), parts));
  handle(toServer.isSavedDataset, ({ path }) => ({
    isSaved: workspace.configurations.datasetWith([path]) !== undefined,
  }));
  handle(toServer.saveOptions, ({ uri, choice }) => saved(workspace.saveOptions(uri, choice), parts));
  handle(toServer.fitStandIn, (request, signal) => fitStandInOn(request, parts, signal));
}

/** A configuration file may lie where the editor does not watch. */
function saved(choice: Saved, parts: Parts): Saved {
  recheck(parts);
  return choice;
}

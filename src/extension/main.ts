import { join } from 'node:path';
import { commands, type ExtensionContext, Uri, ViewColumn, window, workspace } from 'vscode';
import { messageOf } from '../core/failure';
import { CONFIGURATION_FILE } from '../core/options';
import { ALLOW_WORD_COMMAND, JUDGE_COMMAND, OPEN_PANEL_COMMAND } from '../protocol';
import { Calibrator } from './commands/calibrate';
import { chooseFields } from './commands/choose-fields';
import { Exporter } from './commands/export';
import { importResults } from './commands/import';
import { Navigator } from './commands/navigate';
import { PanelOpener } from './commands/open-panel';
import { Reviewer } from './commands/review';
import { Scans } from './commands/scan';
import { DocumentStates } from './document-states';
import { reportFileEvents } from './file-events';
import { activeFile, chooseFile } from './files';
import { Findings } from './findings';
import { Server } from './language-server';
import { tell } from './messages';
import { Connector } from './setup/connector';
import { Consent } from './setup/consent';
import { openWalkthrough, trySample, trySampleChats } from './setup/getting-started';
import { Hosts } from './setup/hosts';
import { readSettings } from './setup/settings';
import { Decorations } from './views/decorations';
import { OPEN_FINDING_COMMAND, showFindingsTree } from './views/findings-tree';
import { Notices } from './views/notices';
import { Panel } from './views/panel';
import { provideRecords } from './views/records';
import { StatusItem } from './views/status-item';
import { reportVisibleRanges } from './views/visible-ranges';

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel('RTD-Guard', { log: true });
  const storage = Uri.joinPath(context.storageUri ?? context.globalStorageUri, 'findings').fsPath;
  const sample = Uri.file(join(context.globalStorageUri.fsPath, 'sample', 'delivery.jsonl'));
  const connection = (server = new Server(context.asAbsolutePath('dist/server.js'), log, () =>
    readSettings(consent, storage),
  ));
  const consent: Consent = new Consent(context.globalState, connection, sample);
  const states = new DocumentStates(connection);
  const findings = new Findings(context.workspaceState, connection);
  const navigator = new Navigator(connection, findings);
  const panel = new Panel({ root: context.extensionUri, server: connection, consent, findings, navigator });
  const scans = new Scans({ server: connection, consent, findings, log, sample });
  const panelOpener = new PanelOpener(connection, consent, panel);
  const reviewer = new Reviewer(connection, findings);
  const exporter = new Exporter(connection, consent, findings, panel);
  const hosts = new Hosts(context.secrets, connection);
  const connector = new Connector(connection, consent, hosts, findings, log, sample);
  const calibrator = new Calibrator(connection, consent, findings, log);
  const configurationFiles = workspace.createFileSystemWatcher(`**/${CONFIGURATION_FILE}`);
  const reconfigure = guarded(() => connection.configure());

  const handlers: Record<string, (...args: never[]) => unknown> = {
    'rtdGuard.trySample': () => trySample(context.extensionUri, sample),
    'rtdGuard.trySampleChats': () => trySampleChats(context.extensionUri, sample),
    'rtdGuard.openWalkthrough': () => openWalkthrough(context.extension.id),
    'rtdGuard.scanWorkspace': () => scans.scanWorkspace(),
    'rtdGuard.scanResource': (clicked?: Uri, selected?: Uri[]) => scans.scanResources(clicked, selected),
    'rtdGuard.audit': scans.audit.bind(scans),
    'rtdGuard.pilot': (clicked?: Uri, selected?: Uri[]) => scans.pilot(clicked, selected),
    'rtdGuard.pauseScan': () => scans.pause(),
    'rtdGuard.resumeScan': () => scans.resume(),
    'rtdGuard.cancelScan': () => scans.cancel(),
    'rtdGuard.clearFindings': () => scans.clear(),
    'rtdGuard.chooseFields': async (clicked?: Uri) => {
      const dataset = clicked ?? activeFile() ?? (await chooseFile('The dataset whose fields are to be chosen'));
      if (dataset && (await chooseFields(connection, dataset))) await scans.followFields(dataset);
    },
    'rtdGuard.review': () => panel.showQueue(),
    'rtdGuard.undoVerdict': () => reviewer.undo(),
    'rtdGuard.nextFinding': () => navigator.step(1),
    'rtdGuard.previousFinding': () => navigator.step(-1),
    'rtdGuard.export': exporter.export.bind(exporter),
    'rtdGuard.report': exporter.report.bind(exporter),
    'rtdGuard.import': (clicked?: Uri) => importResults(connection, consent, clicked),
    'rtdGuard.checkSelection': () => panelOpener.showSelection(),
    'rtdGuard.turnOn': () => consent.turnOn(window.activeTextEditor?.document),
    'rtdGuard.turnOff': () => consent.turnOff(),
    'rtdGuard.connectClassifier': () => connector.connect(),
    'rtdGuard.calibrate': (clicked?: Uri) => calibrator.calibrate(clicked),
    'rtdGuard.showOutput': () => log.show(),
    'rtdGuard.restart': () => connection.restart(),
    [OPEN_PANEL_COMMAND]: panelOpener.showPassageAt.bind(panelOpener),
    [OPEN_FINDING_COMMAND]: async (id: string) => {
      await navigator.open(id, { viewColumn: ViewColumn.One, preserveFocus: true });
      panel.showQueue(id);
    },
    [JUDGE_COMMAND]: reviewer.judge.bind(reviewer),
    [ALLOW_WORD_COMMAND]: reviewer.allowWord.bind(reviewer),
  };
  context.subscriptions.push(
    log,
    hosts,
    states,
    panel,
    findings,
    showFindingsTree(findings),
    reportFileEvents(connection),
    provideRecords(connection),
    new Decorations(states),
    new StatusItem(states, findings),
    new Notices(connection, context.globalState, log),
    reportVisibleRanges(connection),
    ...Object.entries(handlers).map(([id, handler]) => commands.registerCommand(id, guarded(handler))),
    workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration('rtdGuard.include')) await consent.followInclude();
      if (event.affectsConfiguration('rtdGuard')) await reconfigure();
    }),
    workspace.onDidChangeWorkspaceFolders(reconfigure),
    workspace.onDidGrantWorkspaceTrust(reconfigure),
    configurationFiles,
    configurationFiles.onDidChange(reconfigure),
    configurationFiles.onDidCreate(reconfigure),
    configurationFiles.onDidDelete(reconfigure),
    window.onDidChangeActiveTextEditor(guarded((editor) => consent.offerOnce(editor?.document))),
  );
  void reconfigure();
  if (findings.lastScan) void guarded(() => connection.started())();
  void guarded(() => consent.offerOnce(window.activeTextEditor?.document))();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

/** The editor would show an error's message too, but with any link in it live. */
function guarded<A extends unknown[]>(handler: (...args: A) => unknown): (...args: A) => Promise<unknown> {
  return async (...args) => {
    try {
      return await handler(...args);
    } catch (error) {
      void tell('error', messageOf(error));
      return undefined;
    }
  };
}

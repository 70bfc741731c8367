import { commands, type ExtensionContext, type Uri, window, workspace } from 'vscode';
import { messageOf } from '../core/failure';
import { OPEN_PANEL_COMMAND } from '../protocol';
import { Calibrator } from './calibrator';
import { Connector } from './connector';
import { Consent } from './consent';
import { Decorations } from './decorations';
import { DocumentStates } from './document-states';
import { FindingsTree, OPEN_FINDING_COMMAND } from './findings-tree';
import { Hosts } from './hosts';
import { Notices, tell } from './notices';
import { Panel } from './panel';
import { Scans } from './scans';
import { Server } from './server';
import { readSettings } from './settings';
import { StatusItem } from './status-item';
import { Subjects } from './subjects';
import { reportVisibleRanges } from './visible-ranges';

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel('RTD-Guard', { log: true });
  const connection = (server = new Server(context.asAbsolutePath('dist/server.js'), log, () =>
    readSettings(consent.isGiven),
  ));
  const consent: Consent = new Consent(context.globalState, connection);
  const states = new DocumentStates(connection);
  const panel = new Panel(context.extensionUri, connection);
  const tree = new FindingsTree();
  const scans = new Scans(connection, consent, tree, log);
  const subjects = new Subjects(connection, consent, panel);
  const hosts = new Hosts(context.secrets, connection);
  const connector = new Connector(connection, consent, hosts, log);
  const calibrator = new Calibrator(connection, consent, log);
  const configurationFiles = workspace.createFileSystemWatcher('**/rtd-guard.json');
  const reconfigure = guarded(() => connection.configure());

  const handlers: Record<string, (...args: never[]) => unknown> = {
    'rtdGuard.scanWorkspace': () => scans.scanWorkspace(),
    'rtdGuard.scanResource': (clicked?: Uri, selected?: Uri[]) => scans.scanResources(clicked, selected),
    'rtdGuard.checkSelection': () => subjects.showSelection(),
    'rtdGuard.turnOn': () => consent.turnOn(window.activeTextEditor?.document),
    'rtdGuard.connectClassifier': () => connector.connect(),
    'rtdGuard.calibrate': (clicked?: Uri) => calibrator.calibrate(clicked),
    'rtdGuard.showOutput': () => log.show(),
    'rtdGuard.restart': () => connection.restart(),
    [OPEN_PANEL_COMMAND]: subjects.showPassageAt.bind(subjects),
    [OPEN_FINDING_COMMAND]: subjects.showFinding.bind(subjects),
  };
  context.subscriptions.push(
    log,
    hosts,
    states,
    panel,
    tree,
    new Decorations(states),
    new StatusItem(states),
    new Notices(connection, context.globalState, log),
    reportVisibleRanges(connection),
    ...Object.entries(handlers).map(([id, handler]) => commands.registerCommand(id, guarded(handler))),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('rtdGuard') && reconfigure()),
    workspace.onDidChangeWorkspaceFolders(reconfigure),
    workspace.onDidGrantWorkspaceTrust(reconfigure),
    configurationFiles,
    configurationFiles.onDidChange(reconfigure),
    configurationFiles.onDidCreate(reconfigure),
    configurationFiles.onDidDelete(reconfigure),
    window.onDidChangeActiveTextEditor(guarded((editor) => consent.offerOnce(editor?.document))),
  );
  void reconfigure();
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

import { isAbsolute } from 'node:path';
import { commands, type LogOutputChannel, ProgressLocation, type Uri, window, workspace } from 'vscode';
import { isFailure } from '../core/failure';
import { isRemote } from '../core/hosts';
import { DEFAULT_EMBEDDER, ENDPOINT_OPTIONS } from '../core/options';
import { toServer } from '../protocol';
import { type Choice, chooseVictim, TITLE } from './choose-victim';
import type { Consent } from './consent';
import type { Hosts } from './hosts';
import { asSentences, tell } from './notices';
import type { Server } from './server';
import { activeFile, isDataset, updateSetting } from './settings';
import { withSteps } from './steps';

/** "Connect a Classifier": ask, try, show what came of it, and only then save. */
export class Connector {
  constructor(
    private readonly server: Server,
    private readonly consent: Consent,
    private readonly hosts: Hosts,
    private readonly log: LogOutputChannel,
  ) {}

  async connect(): Promise<void> {
    let dataset = openDataset();
    let remarks: string[] = [];
    const choice = await chooseVictim(async () => {
      dataset ??= (await window.showOpenDialog({ title: TITLE, openLabel: 'Train on This Dataset' }))?.[0];
      const fitted = dataset && (await this.fitStandIn(dataset));
      remarks = fitted?.remarks ?? [];
      return fitted && { victim: fitted.folder };
    });
    if (!choice) return;
    const url = isRemote(choice.victim) ? new URL(choice.victim) : undefined;
    if (url && !((await this.hosts.askForKey(url)) && (await this.hosts.allows(url)))) return;
    if (!(await this.consent.allowsCommand(dataset, choice))) return;
    const question = `Send 100 random rows of ${dataset ? workspace.asRelativePath(dataset) : ''} to compare with its labels?`;
    const isSampled =
      !url ||
      !dataset ||
      (await window.showQuickPick(['Yes', 'No'], { title: TITLE, placeHolder: question })) === 'Yes';
    if (await this.tryOut(choice, isSampled ? dataset : undefined, remarks)) await save(choice);
  }

  private async fitStandIn(dataset: Uri): Promise<{ folder: string; remarks: string[] } | undefined> {
    const folder = await window.showInputBox({
      title: TITLE,
      prompt: `Where to keep the stand-in that is trained on ${workspace.asRelativePath(dataset).replaceAll('](', '] (')}`,
      value: `${dataset.fsPath}.victim`,
      validateInput: (path) => (isAbsolute(path) ? undefined : 'Give the whole path of a folder.'),
      ignoreFocusOut: true,
    });
    if (folder === undefined || !(await this.consent.allowsCommand(dataset, { victim: DEFAULT_EMBEDDER }))) {
      return undefined;
    }
    const result = await withSteps(this.server, 'RTD-Guard is training a stand-in', async (token) =>
      (await this.server.started()).sendRequest(toServer.fitStandIn, { uri: dataset.toString(), folder }, token),
    );
    if (!result) return undefined;
    if (!isFailure(result)) return { folder, remarks: asSentences(result.lines) };
    if (await tell('error', `RTD-Guard: ${result.reason}`, 'Choose Fields')) {
      await commands.executeCommand('rtdGuard.chooseFields', dataset);
    }
    return undefined;
  }

  /** Whether the user wants to keep it. */
  private async tryOut(choice: Choice, dataset: Uri | undefined, remarks: readonly string[]): Promise<boolean> {
    const result = await window.withProgress(
      { location: ProgressLocation.Notification, title: 'RTD-Guard is trying the classifier', cancellable: true },
      async (_bar, token) => {
        const answer = await (
          await this.server.started()
        ).sendRequest(toServer.testConnection, { choice, dataset: dataset?.toString() }, token);
        return token.isCancellationRequested ? undefined : answer;
      },
    );
    if (!result) return false;
    if (isFailure(result)) {
      this.log.error(result.reason);
      const answer = await tell('error', `RTD-Guard: ${result.reason}`, 'Try Again', 'Save Anyway');
      return answer === 'Try Again' ? this.tryOut(choice, dataset, remarks) : answer !== undefined;
    }
    // What its training showed says more of a stand-in than the test does.
    const lines = remarks.length > 0 ? [...remarks] : asSentences(result.lines);
    if (result.isOverridden) {
      lines.push('An rtd-guard.json names another victim, and beats this choice for the files below it.');
    }
    this.log.info(lines.join('\n'));
    return (
      (await window.showInformationMessage(
        'The classifier answers.',
        { modal: true, detail: lines.join('\n\n') },
        'Use It',
      )) !== undefined
    );
  }
}

/** By the tab too, since a large or binary file has no editor that an extension can see. */
function openDataset(): Uri | undefined {
  return [activeFile(), ...window.visibleTextEditors.map(({ document }) => document.uri)].find(isDataset);
}

/** What described the last server must not stick to this one. */
async function save(choice: Choice): Promise<void> {
  for (const key of [...ENDPOINT_OPTIONS, 'victim'] as const) await updateSetting(key, choice[key]);
}

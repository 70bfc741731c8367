import { type LogOutputChannel, ProgressLocation, type Uri, window, workspace } from 'vscode';
import { isFailure } from '../core/failure';
import { isRemote } from '../core/hosts';
import { ENDPOINT_OPTIONS } from '../core/options';
import { toServer } from '../protocol';
import { type Choice, chooseVictim, TITLE } from './choose-victim';
import type { Consent } from './consent';
import type { Hosts } from './hosts';
import { asSentences, tell } from './notices';
import type { Server } from './server';
import { updateSetting } from './settings';

/** "Connect a Classifier": ask, try, show what came of it, and only then save. */
export class Connector {
  constructor(
    private readonly server: Server,
    private readonly consent: Consent,
    private readonly hosts: Hosts,
    private readonly log: LogOutputChannel,
  ) {}

  async connect(): Promise<void> {
    const dataset = openDataset();
    const choice = await chooseVictim();
    if (!choice) return;
    const url = isRemote(choice.victim) ? new URL(choice.victim) : undefined;
    if (url && !((await this.hosts.askForKey(url)) && (await this.hosts.allows(url)))) return;
    if (!(await this.consent.allowsCommand(dataset, choice))) return;
    const question = `Send 100 random rows of ${dataset ? workspace.asRelativePath(dataset) : ''} to compare with its labels?`;
    const isSampled =
      !url ||
      !dataset ||
      (await window.showQuickPick(['Yes', 'No'], { title: TITLE, placeHolder: question })) === 'Yes';
    if (await this.tryOut(choice, isSampled ? dataset : undefined)) await save(choice);
  }

  /** Whether the user wants to keep it. */
  private async tryOut(choice: Choice, dataset: Uri | undefined): Promise<boolean> {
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
      return answer === 'Try Again' ? this.tryOut(choice, dataset) : answer !== undefined;
    }
    const lines = asSentences(result.lines);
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

function openDataset(): Uri | undefined {
  return [window.activeTextEditor, ...window.visibleTextEditors].find(
    (editor) => editor?.document.uri.scheme === 'file' && /\.(jsonl|ndjson|csv|tsv)$/i.test(editor.document.uri.path),
  )?.document.uri;
}

/** What described the last server must not stick to this one. */
async function save(choice: Choice): Promise<void> {
  for (const key of [...ENDPOINT_OPTIONS, 'victim'] as const) await updateSetting(key, choice[key]);
}

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commands, type LogOutputChannel, Uri, window, workspace } from 'vscode';
import { isFailure, succeeded } from '../../core/failure';
import { isRemote } from '../../core/network/hosts';
import { DEFAULT_EMBEDDER, ENDPOINT_OPTIONS, NO_VICTIM } from '../../core/options';
import { toServer } from '../../protocol';
import { withSteps } from '../commands/progress';
import { activeFile, browse, isDataset, openDatasets } from '../files';
import type { Findings } from '../findings';
import type { Server } from '../language-server';
import { asSentences, tell } from '../messages';
import { type Choice, chooseVictim } from './choose-victim';
import type { Consent } from './consent';
import type { Hosts } from './hosts';
import { askForInterpreter } from './python';
import { updateSetting } from './settings';

interface ConnectionTest {
  readonly choice: Choice;
  /** Whose labels the classifier is compared with. */
  readonly dataset: Uri | undefined;
  readonly remarks: readonly string[];
  /** The file whose rtd-guard.json will hold the choice. Without one, the settings will. */
  readonly keptBy: Uri | undefined;
}

/** "Connect a Classifier": ask, try, show what came of it, and only then save. */
export class Connector {
  constructor(
    private readonly server: Server,
    private readonly consent: Consent,
    private readonly hosts: Hosts,
    private readonly findings: Findings,
    private readonly log: LogOutputChannel,
    /** It has a configuration of its own, in which a choice would be lost to the user's data. */
    private readonly sample: Uri,
  ) {}

  async connect(): Promise<void> {
    const isOwn = (uri: Uri | undefined): boolean =>
      uri !== undefined && dirname(uri.fsPath) !== dirname(this.sample.fsPath);
    // A dataset is audited from the Explorer, and need never be opened.
    const listed = this.findings.listings.map(({ uri }) => Uri.parse(uri)).filter(isDataset);
    let dataset = [...openDatasets(), ...listed].find(isOwn);
    let remarks: string[] = [];
    const choice = await chooseVictim(async () => {
      dataset ??= await browse('The labelled dataset to train on');
      const fitted = dataset && (await this.fitStandIn(dataset));
      remarks = fitted?.remarks ?? [];
      return fitted && { victim: fitted.folder };
    });
    if (!choice) return;
    const url = isRemote(choice.victim) ? new URL(choice.victim) : undefined;
    if (url && !((await this.hosts.askForKey(url)) && (await this.hosts.allows(url)))) return;
    if (!(await this.consent.allowsCommand(dataset, choice))) return;
    const isSampled = !url || !dataset || (await asksForSample(dataset, url));
    if (isSampled === undefined) return;
    // A URL's query may hold a key, and an untrusted workspace's file cannot name a victim.
    const keptBy = workspace.isTrusted && !url?.search ? (dataset ?? [activeFile()].find(isOwn)) : undefined;
    const kept = await this.tryOut({ choice, dataset: isSampled ? dataset : undefined, remarks, keptBy });
    if (kept) await (keptBy ? this.saveBeside(keptBy, kept) : saveInSettings(kept));
  }

  private async fitStandIn(dataset: Uri): Promise<{ folder: string; remarks: string[] } | undefined> {
    if (!(await this.consent.allowsCommand(dataset, { victim: DEFAULT_EMBEDDER }))) return undefined;
    let folder = `${dataset.fsPath}.victim`;
    for (let copy = 2; existsSync(join(folder, 'victim.json')); copy++) folder = `${dataset.fsPath}.victim-${copy}`;
    const request = { uri: dataset.toString(), folder };
    const result = await withSteps(this.server, 'training a stand-in', toServer.fitStandIn, request);
    if (!result) return undefined;
    if (!isFailure(result)) {
      return { folder, remarks: asSentences([...result, ['folder', workspace.asRelativePath(folder)]]) };
    }
    if (await tell('error', `RTD-Guard: ${result.reason}`, 'Choose Fields')) {
      await commands.executeCommand('rtdGuard.chooseFields', dataset);
    }
    return undefined;
  }

  /** The choice that the user wants to keep, if any. */
  private async tryOut(test: ConnectionTest): Promise<Choice | undefined> {
    const { choice, dataset, remarks, keptBy } = test;
    const request = { choice, dataset: dataset?.toString() };
    const result = await withSteps(this.server, 'trying the classifier', toServer.testConnection, request);
    if (!result) return undefined;
    if (isFailure(result)) return this.afterFailure(test, result.reason);
    // What its training showed says more of a stand-in than the test does.
    const lines = remarks.length > 0 ? [...remarks] : asSentences(result.lines);
    if (keptBy) lines.push('The choice is kept in rtd-guard.json, which the command line reads too.');
    else if (result.isOverridden) {
      lines.push('An rtd-guard.json names another victim, and beats this choice for the files below it.');
    } else lines.push('The choice is kept in your settings, which the command line does not read.');
    this.log.info(lines.join('\n'));
    const title = choice.victim === NO_VICTIM ? 'The detector works.' : 'The classifier answers.';
    return (
      (await window.showInformationMessage(title, { modal: true, detail: lines.join('\n\n') }, 'Use It')) && choice
    );
  }

  private async afterFailure(test: ConnectionTest, reason: string): Promise<Choice | undefined> {
    this.log.error(reason);
    const remedies = test.choice.python === undefined ? [] : ['Another Interpreter'];
    const answer = await tell('error', `RTD-Guard: ${reason}`, ...remedies, 'Try Again', 'Save Anyway');
    if (answer === 'Try Again') return this.tryOut(test);
    if (answer !== 'Another Interpreter') return answer === undefined ? undefined : test.choice;
    const python = await askForInterpreter();
    return python === undefined ? undefined : this.tryOut({ ...test, choice: { ...test.choice, python } });
  }

  private async saveBeside(file: Uri, choice: Choice): Promise<void> {
    const { path } = succeeded(await this.server.request(toServer.saveOptions, { uri: file.toString(), choice }));
    await this.server.configure();
    const saved = `RTD-Guard saved the classifier in ${workspace.asRelativePath(path)}.`;
    if (!isDataset(file)) return void tell('info', saved);
    const offer = tell('info', `${saved} A pilot predicts the time and the findings of a scan.`, 'Pilot');
    void offer.then((answer) => answer && commands.executeCommand('rtdGuard.pilot', file));
  }
}

/** Undefined if the user backed out. */
async function asksForSample(dataset: Uri, { host }: URL): Promise<boolean | undefined> {
  const detail = `They are sent from ${workspace.asRelativePath(dataset)} to ${host}. If its answers differ from the labels, the classifier, the field or the order of classes may be wrong.`;
  const answer = await window.showInformationMessage(
    'Send 100 random rows, to compare the answers with their labels?',
    { modal: true, detail },
    'Send',
    'Skip',
  );
  return answer && answer === 'Send';
}

/** What described the last server must not stick to this one. */
async function saveInSettings(choice: Choice): Promise<void> {
  for (const key of [...ENDPOINT_OPTIONS, 'victim'] as const) await updateSetting(key, choice[key]);
}

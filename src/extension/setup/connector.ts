import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commands, type LogOutputChannel, Uri, window, workspace } from 'vscode';
import { declared, isFailure, succeeded } from '../../core/failure';
import { isRemote } from '../../core/network/hosts';
import { ENDPOINT_OPTIONS, NO_VICTIM } from '../../core/options';
import { STAND_IN_FILE } from '../../core/own-files';
import { type Connection, toServer } from '../../protocol';
import { withSteps } from '../commands/progress';
import { activeFile, browse, isDataset, openDatasets } from '../files';
import type { Findings } from '../findings';
import type { Server } from '../language-server';
import { asSentences, tell } from '../messages';
import { type Choice, chooseVictim } from './choose-victim';
import type { Consent } from './consent';
import { choosePlan } from './coverage';
import type { Hosts } from './hosts';
import { askForInterpreter } from './python';
import { updateSetting } from './settings';

interface Trial extends Connection {
  readonly choice: Choice;
  /** Whether the classifier is compared with the dataset's labels. */
  readonly isSampled: boolean;
  /** What the training of a stand-in showed, which says more of it than a test does. */
  readonly remarks: readonly string[];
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
    let dataset = [...(await this.withoutOthersFiles(openDatasets())), ...listed].find(isOwn);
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
    const keptBy = dataset ?? [activeFile()].find(isOwn);
    const isInSettings = !workspace.isTrusted || Boolean(url?.search) || !keptBy;
    await this.tryOut({
      choice,
      dataset: keptBy?.toString(),
      isInSettings,
      isSampled: isSampled && Boolean(dataset),
      remarks,
    });
  }

  /** A report or a tool's settings may have the name of a table. */
  private async withoutOthersFiles(open: readonly Uri[]): Promise<Uri[]> {
    const tables = open.length > 0 ? succeeded(await this.server.request(toServer.findDatasets, {})) : [];
    return open.filter((uri) => tables.includes(uri.toString()) || !workspace.getWorkspaceFolder(uri));
  }

  private async fitStandIn(dataset: Uri): Promise<{ folder: string; remarks: string[] } | undefined> {
    if (!(await this.consent.allowsCommand(dataset, undefined, 'stand-in'))) return undefined;
    let folder = `${dataset.fsPath}.victim`;
    for (let copy = 2; existsSync(join(folder, STAND_IN_FILE)); copy++) folder = `${dataset.fsPath}.victim-${copy}`;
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

  private async tryOut(trial: Trial): Promise<void> {
    const result = await withSteps(this.server, 'trying the classifier', toServer.testConnection, trial);
    if (!result) return;
    if (isFailure(result)) return this.afterFailure(trial, result.reason);
    const lines = trial.remarks.length > 0 ? trial.remarks : asSentences(result);
    this.log.info(lines.join('\n'));
    await this.save(
      trial,
      trial.choice.victim === NO_VICTIM ? 'The detector works.' : 'The classifier answers.',
      lines,
    );
  }

  private async afterFailure(trial: Trial, reason: string): Promise<void> {
    this.log.error(reason);
    const remedies = trial.choice.python === undefined ? [] : ['Another Interpreter'];
    const answer = await tell('error', `RTD-Guard: ${reason}`, ...remedies, 'Try Again', 'Save Anyway');
    if (answer === 'Try Again') return this.tryOut(trial);
    if (answer === 'Save Anyway') return this.save(trial, 'The classifier did not answer.', []);
    const python = answer && (await askForInterpreter());
    if (python) await this.tryOut({ ...trial, choice: { ...trial.choice, python } });
  }

  private async save(trial: Trial, title: string, lines: readonly string[]): Promise<void> {
    const plan = await choosePlan(title, lines, succeeded(await this.server.request(toServer.planConnection, trial)));
    if (!plan) return;
    if (!plan.reach) return saveInSettings(trial.choice);
    const { path } = succeeded(await this.server.request(toServer.saveConnection, { ...trial, reach: plan.reach }));
    const file = Uri.parse(declared(trial.dataset));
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

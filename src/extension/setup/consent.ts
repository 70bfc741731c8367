import { dirname } from 'node:path';
import { type Memento, type TextDocument, type Uri, window, workspace } from 'vscode';
import { type PlannedCommand, toServer } from '../../protocol';
import catalogue from '../catalogue.json';
import { isSupported } from '../files';
import type { Server } from '../language-server';
import { tell } from '../messages';
import { includedGlobs, settings, updateSetting } from './settings';

const GIVEN = 'consent.given';
const OFFERED = 'consent.offered';
/** A yes to a download alone, which turns nothing on. */
const MAY_DOWNLOAD = 'consent.download';
const TURNED_OFF = 'consent.turnedOff';

/** Nothing is downloaded or underlined until the user has said yes. A workspace's settings cannot say it for them. */
export class Consent {
  constructor(
    private readonly memory: Memento,
    private readonly server: Server,
    private readonly sample: Uri,
  ) {}

  get isGiven(): boolean {
    return (
      this.memory.get<boolean>(GIVEN, false) || (settings().inspect<string[]>('include')?.globalValue?.length ?? 0) > 0
    );
  }

  get isTurnedOff(): boolean {
    return this.memory.get<boolean>(TURNED_OFF, false);
  }

  /** Asks unprompted only once, the first time that a document of the user's own that we could check is looked at. */
  async offerOnce(document: TextDocument | undefined): Promise<void> {
    if (!document || !isSupported(document) || this.isGiven || this.memory.get<boolean>(OFFERED, false)) return;
    if (this.isTurnedOff || dirname(document.uri.fsPath) === dirname(this.sample.fsPath)) return;
    await this.memory.update(OFFERED, true);
    const choices = choicesFor(document);
    const question = `RTD-Guard can check your text for rewording that fools a classifier. ${await this.describeCost(document.uri)}`;
    const answer = await tell('info', question, ...choices.map(({ label }) => label), 'Not Now');
    await this.accept(choices.find(({ label }) => label === answer));
  }

  async turnOn(document: TextDocument | undefined): Promise<void> {
    if (this.isTurnedOff && this.isGiven && includedGlobs().length > 0) return this.accept({ globs: [] });
    const placeHolder = this.isGiven
      ? 'What should be checked as it is edited?'
      : await this.describeCost(document?.uri);
    await this.accept(await window.showQuickPick(choicesFor(document), { title: 'Turn On RTD-Guard', placeHolder }));
  }

  /** Nothing is checked as it is edited until checking is turned on again. Scans and their findings stay. */
  async turnOff(): Promise<void> {
    await this.memory.update(TURNED_OFF, true);
    await this.server.configure();
    void tell('info', 'RTD-Guard now checks only what you scan. "RTD-Guard: Turn On Checking" undoes that.');
  }

  /** Whoever changes what is to be checked wants checking on. */
  async followInclude(): Promise<void> {
    await this.memory.update(TURNED_OFF, false);
  }

  /** A command may go ahead if the user has consented, does so now, or has the models already. */
  async allowsCommand(resource: Uri | undefined, choice?: object, job?: PlannedCommand['job']): Promise<boolean> {
    const download =
      this.isGiven || this.memory.get<boolean>(MAY_DOWNLOAD, false)
        ? null
        : await this.pendingDownload(resource, choice, job);
    if (download === null) return true;
    // A notification would slide away, and leave the command waiting unseen.
    const options = { modal: true, detail: 'They are downloaded once, and run on this machine.' };
    if (!(await window.showInformationMessage(`RTD-Guard first has to download ${download}.`, options, 'Download'))) {
      return false;
    }
    await this.memory.update(MAY_DOWNLOAD, true);
    return true;
  }

  private async accept(choice: Pick<Choice, 'globs'> | undefined): Promise<void> {
    if (!choice) return;
    await this.memory.update(GIVEN, true);
    await this.memory.update(TURNED_OFF, false);
    if (choice.globs.length > 0) await updateSetting('include', [...new Set([...includedGlobs(), ...choice.globs])]);
    await this.server.configure();
  }

  private async describeCost(resource: Uri | undefined): Promise<string> {
    const download = await this.pendingDownload(resource);
    return download === null
      ? 'Its models are already on this machine (0 MB to download).'
      : `It downloads ${download}, to run on this machine.`;
  }

  private async pendingDownload(
    resource: Uri | undefined,
    choice?: object,
    job?: PlannedCommand['job'],
  ): Promise<string | null> {
    return this.server.request(toServer.pendingDownload, { uri: resource?.toString(), choice, job });
  }
}

interface Choice {
  readonly label: string;
  readonly description: string;
  readonly globs: readonly string[];
}

function choicesFor(document: TextDocument | undefined): Choice[] {
  const choices: Choice[] = [];
  if (!settings().inspect<string[]>('include')?.globalValue?.length && includedGlobs().length > 0) {
    choices.push({ label: 'Check This Workspace', description: includedGlobs().join(', '), globs: [] });
  }
  choices.push({
    label: 'Check Datasets',
    description: catalogue.editableDatasets,
    globs: [catalogue.editableDatasets],
  });
  if (document && isSupported(document)) {
    const path = process.platform === 'win32' ? document.uri.fsPath.replaceAll('\\', '/') : document.uri.fsPath;
    choices.push({
      label: 'Check This File',
      description: workspace.asRelativePath(document.uri),
      globs: [path.replace(/[*?[\]{}()!+@|\\]/g, '\\$&')],
    });
  }
  return choices;
}

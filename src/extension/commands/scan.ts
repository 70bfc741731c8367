import { dirname } from 'node:path';
import {
  CancellationTokenSource,
  commands,
  type LogOutputChannel,
  ProgressLocation,
  Uri,
  window,
  workspace,
} from 'vscode';
import { totalOf } from '../../core/counts';
import { type Attempt, isFailure, itemAt, succeeded } from '../../core/failure';
import type { Surge } from '../../core/surge';
import { describeCounts } from '../../core/wording/phrases';
import { describeForecast, describeProgress } from '../../core/wording/progress';
import { type Listing, type ScanRequest, type ScanResult, toExtension, toServer } from '../../protocol';
import { activeFile, chooseFile, isDataset, isFolder } from '../files';
import type { Findings } from '../findings';
import type { Server } from '../language-server';
import { asSentences, tell } from '../messages';
import { DEMONSTRATION, describeOutcome } from '../outcomes';
import type { Consent } from '../setup/consent';
import { settings } from '../setup/settings';
import { FINDINGS_VIEW } from '../views/findings-tree';
import { chooseTestSets } from './choose-test-sets';

interface Parts {
  readonly server: Server;
  readonly consent: Consent;
  readonly findings: Findings;
  readonly log: LogOutputChannel;
  /** Its findings make way for the user's own. */
  readonly sample: Uri;
}

/** Runs scans from disk, one at a time. The commands return the result, for other extensions. */
export class Scans {
  private running: { readonly cancellation: CancellationTokenSource; readonly ended: Promise<unknown> } | undefined;
  private isPaused = false;
  private hasOfferedFast = false;
  /** Redraws the progress of the running scan. */
  private redraw = (): void => undefined;

  constructor(private readonly parts: Parts) {
    this.showState();
    parts.findings.onDidChange(() => this.showState());
  }

  async scanWorkspace(): Promise<ScanResult | undefined> {
    const folders = workspace.workspaceFolders?.map(({ uri }) => uri) ?? [];
    return folders.length > 0 ? this.scan(folders) : this.scanResources();
  }

  /** The Explorer passes what was clicked and what is selected. The palette passes nothing, and means the active tab. */
  async scanResources(clicked?: Uri, selected?: Uri[]): Promise<ScanResult | undefined> {
    const targets = await targetsOf(clicked, selected);
    return targets && this.scan(targets);
  }

  /** The Explorer passes its selection second, and the sample its test sets. */
  async audit(clicked?: Uri, given?: { readonly against?: Uri[] }): Promise<ScanResult | undefined> {
    const dataset = isFolder(clicked)
      ? clicked
      : ([clicked, activeFile()].find(isDataset) ?? (await chooseFile('The dataset to audit')));
    if (!dataset) return undefined;
    const { isSaved } = succeeded(await this.parts.server.request(toServer.isSavedDataset, { path: dataset.fsPath }));
    const against = given?.against ?? (isSaved ? [] : await chooseTestSets(dataset));
    return (
      against &&
      this.scan(
        [dataset],
        against.map(({ fsPath }) => fsPath),
      )
    );
  }

  /** Its findings are only counted, so that they never pass for those of the whole. */
  async pilot(clicked?: Uri, selected?: Uri[]): Promise<ScanResult | undefined> {
    const targets = await targetsOf(clicked, selected);
    if (!targets || !(await this.mayStart(targets))) return undefined;
    const sample = settings().get<number>('sample', 200);
    const result = await this.run({ paths: targets.map(({ fsPath }) => fsPath), sample });
    if (!isFailure(result) && result.forecast) {
      const lines = [
        asSentences(describeForecast(result.forecast)),
        result.surge?.message ?? [],
        result.isDemonstration ? DEMONSTRATION : [],
      ];
      void this.showForecast(lines.flat(), result.fastOffer, targets);
    } else if (isFailure(result) || !result.isCancelled) void this.showFailure(describeOutcome(result));
    return isFailure(result) ? undefined : result;
  }

  async pause(): Promise<void> {
    await this.setPaused(true);
  }

  /** Goes on after a pause, or scans what awaits a scan. If nothing does, it scans all the listed files again. */
  async resume(): Promise<ScanResult | undefined> {
    if (this.running) return void (await this.setPaused(false));
    const { toScanAgain, listings } = this.parts.findings;
    const targets =
      toScanAgain.length > 0 ? toScanAgain.map((path) => Uri.file(path)) : listings.map(({ uri }) => Uri.parse(uri));
    return targets.length > 0 ? this.scan(targets) : undefined;
  }

  async cancel(): Promise<void> {
    this.running?.cancellation.cancel();
    await this.running?.ended;
  }

  async clear(): Promise<void> {
    await this.cancel();
    await this.parts.findings.clear();
  }

  /** What was found under a dataset's former fields no longer holds, so its scan starts again. */
  async followFields(dataset: Uri): Promise<void> {
    if (!this.parts.findings.of(dataset.toString())) return;
    await (this.running ? this.restart() : this.scan([dataset]));
  }

  private async scan(targets: readonly Uri[], against?: string[]): Promise<ScanResult | undefined> {
    const { server, findings, log, sample } = this.parts;
    if (!(await this.mayStart(targets, against !== undefined))) return undefined;
    const paths = targets.map(({ fsPath }) => fsPath);
    const samples = findings.listings.filter(({ uri }) => dirname(Uri.parse(uri).fsPath) === dirname(sample.fsPath));
    for (const { uri } of samples) await server.notify(toServer.clearFindings, { uri });
    void findings.begin(paths);
    void commands.executeCommand(`${FINDINGS_VIEW}.focus`);
    const named = targets.length === 1 ? String(targets[0]) : '';
    const isNew = !findings.of(named);
    const watcher = findings.onDidChange(() => {
      const listing = findings.of(named);
      if (listing) watcher.dispose();
      if (listing && isNew) void offerFields(listing);
    });
    const result = await this.run({ paths, against });
    watcher.dispose();
    const outcome = describeOutcome(result);
    const saved = findings.end(isFailure(result) ? undefined : result);
    log.info([outcome, ...(isFailure(result) ? [] : result.models)].join('\n'));
    if (isFailure(result) || result.failure !== undefined || (result.rules.length === 0 && !result.isCancelled)) {
      void this.showFailure(outcome);
    } else if (result.surge) void warnOf(result.surge);
    await saved;
    return isFailure(result) ? undefined : result;
  }

  private async mayStart(targets: readonly Uri[], isAudit = false): Promise<boolean> {
    if (!(await this.parts.consent.allowsCommand(targets[0], undefined, isAudit ? 'audit' : undefined))) return false;
    if (this.running) void tell('info', 'RTD-Guard is already scanning. Wait for that scan, or cancel it.');
    return !this.running;
  }

  private async run(request: ScanRequest): Promise<Attempt<ScanResult>> {
    const cancellation = new CancellationTokenSource();
    const ended = this.withProgress(request, cancellation);
    [this.running, this.isPaused] = [{ cancellation, ended }, false];
    this.showState();
    try {
      return await ended;
    } finally {
      this.running = undefined;
      this.parts.findings.showProgress(undefined);
      this.showState();
    }
  }

  private async withProgress(
    request: ScanRequest,
    cancellation: CancellationTokenSource,
  ): Promise<Attempt<ScanResult>> {
    const { server, findings } = this.parts;
    const options = { location: ProgressLocation.Notification, title: 'RTD-Guard', cancellable: true };
    return window.withProgress(options, async (bar, token) => {
      token.onCancellationRequested(() => cancellation.cancel());
      // Until it has a value, the bar is an endless animation.
      let [shown, fraction] = [0, 0.01];
      let [doing, pace, found, standsStill] = ['Scanning', 'opening the models', '', false];
      this.redraw = () => {
        standsStill &&= this.isPaused;
        const message = this.isPaused
          ? `${standsStill ? 'Paused' : 'Pausing'} at ${pace.replace(/, .*/, '')}`
          : `${doing}: ${pace}`;
        bar.report({ message, increment: 100 * (fraction - shown) });
        shown = fraction;
        findings.showProgress(`${message}. ${found}`);
      };
      this.redraw();
      const listener = server.on(
        toExtension.scanProgress,
        ({ stage = 'Scanning', counts, progress, fastOffer, isPaused }) => {
          doing = stage;
          if (fastOffer !== undefined && !this.hasOfferedFast) void this.offerFast(fastOffer);
          [pace, found, standsStill] = [
            describeProgress(progress),
            totalOf(counts) > 0 ? `So far ${describeCounts(counts)}.` : '',
            isPaused,
          ];
          fraction = progress.total ? progress.done / progress.total : fraction;
          this.redraw();
        },
      );
      try {
        return await server.request(toServer.scan, request, cancellation.token);
      } catch {
        return { reason: 'The language server stopped. Scan again to resume from the cached results.' };
      } finally {
        listener.dispose();
      }
    });
  }

  private async setPaused(isPaused: boolean): Promise<void> {
    if (!this.running) return;
    this.isPaused = isPaused;
    this.redraw();
    this.showState();
    await this.parts.server.notify(toServer.pauseScan, { isPaused });
  }

  /** The buttons of the Findings view go by this. */
  private showState(): void {
    const idle = this.parts.findings.toScanAgain.length > 0 ? 'unfinished' : 'idle';
    const active = this.isPaused ? 'paused' : 'running';
    void commands.executeCommand('setContext', 'rtdGuard.scan', this.running ? active : idle);
  }

  /** With a button, a notification shows its whole message. */
  private async showFailure(outcome: string): Promise<void> {
    if (await tell('error', `RTD-Guard: ${outcome}`, 'Show Output')) this.parts.log.show();
  }

  private async showForecast(lines: readonly string[], fastOffer: string | undefined, targets: Uri[]): Promise<void> {
    this.parts.log.info(lines.join('\n'));
    const options = { modal: true, detail: [lines, fastOffer ?? []].flat().join('\n\n') };
    const buttons = fastOffer === undefined ? ['Scan All'] : ['Scan All', SCAN_FAST];
    this.hasOfferedFast ||= fastOffer !== undefined;
    const answer = await window.showInformationMessage('The pilot has ended.', options, ...buttons);
    if (answer === SCAN_FAST) await this.turnFastOn(itemAt(targets, 0).fsPath);
    if (answer !== undefined) await this.scanResources(targets[0], targets);
  }

  private async offerFast(offer: string): Promise<void> {
    this.hasOfferedFast = true;
    const running = this.running;
    if (!(await tell('info', `RTD-Guard: ${offer}`, SCAN_FAST))) return;
    const isUnderWay = this.running === running;
    await this.turnFastOn(itemAt(this.parts.findings.lastScan?.paths ?? [], 0));
    if (isUnderWay) await this.restart();
  }

  private async restart(): Promise<void> {
    await this.cancel();
    await this.scan(this.parts.findings.lastScan?.paths.map((path) => Uri.file(path)) ?? []);
  }

  /** A file's choice is kept with its data, so that the command line resumes the same scan. A folder may hold many configurations. */
  private async turnFastOn(path: string): Promise<void> {
    if (isFolder(Uri.file(path))) await settings().update('fast', true, workspace.workspaceFolders === undefined);
    else {
      succeeded(
        await this.parts.server.request(toServer.saveOptions, { uri: String(Uri.file(path)), choice: { fast: true } }),
      );
    }
    await this.parts.server.configure();
  }
}

const SCAN_FAST = 'Scan Fast';

async function warnOf({ isPoisoning, message }: Surge): Promise<void> {
  const [action, command] = isPoisoning ? ['Review', 'rtdGuard.review'] : ['Calibrate', 'rtdGuard.calibrate'];
  if (await tell('warning', `RTD-Guard: ${message}`, action)) await commands.executeCommand(command);
}

async function targetsOf(clicked?: Uri, selected?: Uri[]): Promise<Uri[] | undefined> {
  if (Array.isArray(selected) && selected.length > 0) return selected;
  const target = clicked?.scheme === 'file' ? clicked : (activeFile() ?? (await chooseFile('The file to scan')));
  return target && [target];
}

/** The scan goes on meanwhile, since the guess is usually right. */
async function offerFields({ uri, fields }: Listing): Promise<void> {
  if (!fields?.isGuessed) return;
  const message = `RTD-Guard guessed the fields of ${workspace.asRelativePath(Uri.parse(uri))}: ${fields.description}.`;
  if (await tell('info', message, 'Preview and Confirm')) {
    await commands.executeCommand('rtdGuard.chooseFields', Uri.parse(uri));
  }
}

import {
  CancellationTokenSource,
  commands,
  type LogOutputChannel,
  ProgressLocation,
  Uri,
  window,
  workspace,
} from 'vscode';
import { type Attempt, isFailure } from '../core/failure';
import { totalOf } from '../core/finding';
import { describeCounts, describeThreshold, plural } from '../core/phrases';
import { describeForecast, describeProgress } from '../core/progress';
import { type Listing, type ScanRequest, type ScanResult, toExtension, toServer } from '../protocol';
import catalogue from './catalogue.json';
import type { Consent } from './consent';
import type { Findings } from './findings';
import { FINDINGS_VIEW } from './findings-tree';
import { asSentences, tell } from './messages';
import type { Server } from './server';
import { activeFile, settings } from './settings';

interface Parts {
  readonly server: Server;
  readonly consent: Consent;
  readonly findings: Findings;
  readonly log: LogOutputChannel;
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
  }

  async scanWorkspace(): Promise<ScanResult | undefined> {
    const folders = workspace.workspaceFolders?.map(({ uri }) => uri) ?? [];
    if (folders.length === 0) return void tell('info', 'Open a folder for RTD-Guard to scan.');
    return this.scan(folders);
  }

  /** The Explorer passes what was clicked and what is selected. The palette passes nothing, and means the active tab. */
  async scanResources(clicked?: Uri, selected?: Uri[]): Promise<ScanResult | undefined> {
    const targets = targetsOf(clicked, selected);
    const result = targets && (await this.scan(targets));
    for (const { uri, isEditable } of result && !result.isCancelled ? this.parts.findings.listings : []) {
      if (isEditable && targets?.some((target) => target.toString() === uri)) {
        await this.parts.server.notify(toServer.watch, { uri });
      }
    }
    return result;
  }

  /** Its findings are only counted, so that they never pass for those of the whole. */
  async pilot(clicked?: Uri, selected?: Uri[]): Promise<ScanResult | undefined> {
    const targets = targetsOf(clicked, selected);
    if (!targets || !(await this.mayStart(targets))) return undefined;
    const sample = settings().get<number>('sample', 200);
    const result = await this.run({ paths: targets.map(({ fsPath }) => fsPath), sample });
    if (!isFailure(result) && result.forecast) {
      void this.showForecast(asSentences(describeForecast(result.forecast)), result.fastOffer, targets);
    } else if (isFailure(result) || !result.isCancelled) void this.showFailure(describeOutcome(result));
    return isFailure(result) ? undefined : result;
  }

  async pause(): Promise<void> {
    await this.setPaused(true);
  }

  /** Goes on after a pause, or starts the last scan again, which finds what it had finished in the cache. */
  async resume(): Promise<ScanResult | undefined> {
    if (this.running) return void (await this.setPaused(false));
    const paths = this.parts.findings.lastScan?.paths;
    return paths && this.scan(paths.map((path) => Uri.file(path)));
  }

  async cancel(): Promise<void> {
    this.running?.cancellation.cancel();
    await this.running?.ended;
  }

  async clear(): Promise<void> {
    await this.cancel();
    await this.parts.findings.clear();
    this.showState();
  }

  /** What was found under a dataset's former fields no longer holds, so its scan starts again. */
  async followFields(dataset: Uri): Promise<void> {
    const { findings, server } = this.parts;
    await server.configure();
    if (!findings.of(dataset.toString())) return;
    const wasRunning = this.running !== undefined;
    await this.cancel();
    await (wasRunning ? this.resume() : this.scan([dataset]));
  }

  private async scan(targets: readonly Uri[]): Promise<ScanResult | undefined> {
    const { findings, log } = this.parts;
    if (!(await this.mayStart(targets))) return undefined;
    const paths = targets.map(({ fsPath }) => fsPath);
    void findings.begin(paths);
    void commands.executeCommand(`${FINDINGS_VIEW}.focus`);
    const named = targets.length === 1 ? String(targets[0]) : '';
    const isNew = !findings.of(named);
    const watcher = findings.onDidChange(() => {
      const listing = findings.of(named);
      if (listing) watcher.dispose();
      if (listing && isNew) void offerFields(listing);
    });
    const result = await this.run({ paths });
    watcher.dispose();
    const outcome = describeOutcome(result);
    const saved = findings.end(outcome, isFailure(result) ? undefined : result);
    this.showState();
    log.info([outcome, ...(isFailure(result) ? [] : result.models)].join('\n'));
    if (isFailure(result) || result.failure !== undefined || (result.rules.length === 0 && !result.isCancelled)) {
      void this.showFailure(outcome);
    } else if (result.warning !== undefined) void showWarning(result.warning);
    await saved;
    return isFailure(result) ? undefined : result;
  }

  private async mayStart(targets: readonly Uri[]): Promise<boolean> {
    if (!(await this.parts.consent.allowsCommand(targets[0]))) return false;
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
      let [pace, found] = ['opening the models', ''];
      this.redraw = () => {
        const message = this.isPaused ? `Paused at ${pace.replace(/, .*/, '')}` : `Scanning: ${pace}`;
        bar.report({ message, increment: 100 * Math.max(0, fraction - shown) });
        shown = Math.max(shown, fraction);
        findings.showProgress(`${message}. ${found}`);
      };
      this.redraw();
      const listener = server.on(toExtension.scanProgress, ({ counts, progress, fastOffer }) => {
        if (fastOffer !== undefined && !this.hasOfferedFast) void this.offerFast(fastOffer);
        [pace, found] = [describeProgress(progress), `So far ${describeCounts(counts)}.`];
        fraction = progress.total ? progress.done / progress.total : fraction;
        this.redraw();
      });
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
    const idle = this.parts.findings.lastScan?.isFinished === false ? 'unfinished' : 'idle';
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
    if (answer === SCAN_FAST) await this.turnFastOn();
    if (answer !== undefined) await this.scanResources(targets[0], targets);
  }

  private async offerFast(offer: string): Promise<void> {
    this.hasOfferedFast = true;
    const running = this.running;
    if (!(await tell('info', `RTD-Guard: ${offer}`, SCAN_FAST))) return;
    await this.turnFastOn();
    if (this.running !== running) return;
    await this.cancel();
    await this.resume();
  }

  /** For the workspace, since the choice goes with its data. */
  private async turnFastOn(): Promise<void> {
    await settings().update('fast', true, workspace.workspaceFolders === undefined);
    await this.parts.server.configure();
  }
}

const SCAN_FAST = 'Scan Fast';

function targetsOf(clicked?: Uri, selected?: Uri[]): Uri[] | undefined {
  const target = clicked ?? activeFile();
  if (target?.scheme === 'file') return Array.isArray(selected) && selected.length > 0 ? selected : [target];
  return void tell('info', 'Open a saved file, or choose one in the Explorer, for RTD-Guard to scan.');
}

/** The scan goes on meanwhile, since the guess is usually right. */
async function offerFields({ uri, fields }: Listing): Promise<void> {
  if (!fields?.isGuessed) return;
  const message = `RTD-Guard guessed the fields of ${workspace.asRelativePath(Uri.parse(uri))}: ${fields.description}.`;
  if (await tell('info', message, 'Preview and Confirm')) {
    await commands.executeCommand('rtdGuard.chooseFields', Uri.parse(uri));
  }
}

async function showWarning(warning: string): Promise<void> {
  if (await tell('warning', `RTD-Guard: ${warning}`, 'Calibrate')) await commands.executeCommand('rtdGuard.calibrate');
}

function describeOutcome(result: Attempt<ScanResult>): string {
  if (isFailure(result)) return `The scan did not finish. ${result.reason}`;
  const { counts, rules, warning, isCancelled, failure } = result;
  const total = totalOf(counts);
  if (total === 0) return `Found no text to check. RTD-Guard reads ${catalogue.formats}.`;
  const summary = `${plural(total, 'passage')}: ${describeCounts(counts)}.`;
  if (isCancelled) return `Cancelled. ${summary} Resume it to go on.`;
  if (failure !== undefined) return `${summary} The scan stopped early. ${failure}`;
  if (rules.length === 0) return `Found no text that can be checked. ${summary}`;
  return [summary, ...new Set(rules.map((rule) => `Threshold ${describeThreshold(rule)}.`)), warning ?? '']
    .join(' ')
    .trim();
}

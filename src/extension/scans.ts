import { commands, type LogOutputChannel, ProgressLocation, type Uri, window, workspace } from 'vscode';
import { type Attempt, isFailure } from '../core/failure';
import { totalOf } from '../core/finding';
import { describeCounts, describeThreshold, plural, READABLE_FORMATS } from '../core/phrases';
import { type ScanResult, toExtension, toServer } from '../protocol';
import type { Consent } from './consent';
import type { FindingsTree } from './findings-tree';
import { tell } from './notices';
import type { Server } from './server';
import { activeFile } from './settings';

/** Runs scans from disk, one at a time, and fills the tree. The commands return the result, for other extensions. */
export class Scans {
  private isRunning = false;

  constructor(
    private readonly server: Server,
    private readonly consent: Consent,
    private readonly tree: FindingsTree,
    private readonly log: LogOutputChannel,
  ) {}

  async scanWorkspace(): Promise<ScanResult | undefined> {
    const folders = workspace.workspaceFolders?.map(({ uri }) => uri) ?? [];
    if (folders.length === 0) return void tell('info', 'Open a folder for RTD-Guard to scan.');
    return this.scan(folders);
  }

  /** The Explorer passes what was clicked and what is selected. The palette passes nothing, and means the active tab. */
  async scanResources(clicked?: Uri, selected?: Uri[]): Promise<ScanResult | undefined> {
    const target = clicked ?? activeFile();
    if (target?.scheme !== 'file') {
      return void tell('info', 'Open a saved file, or choose one in the Explorer, for RTD-Guard to scan.');
    }
    const targets = Array.isArray(selected) && selected.length > 0 ? selected : [target];
    const result = await this.scan(targets);
    if (result && !result.isCancelled) {
      for (const uri of targets) await this.server.notify(toServer.watch, { uri: uri.toString() });
    }
    return result;
  }

  private async scan(targets: readonly Uri[]): Promise<ScanResult | undefined> {
    if (!(await this.consent.allowsCommand(targets[0]))) return undefined;
    if (this.isRunning) return void tell('info', 'RTD-Guard is already scanning. Wait for that scan, or cancel it.');
    this.isRunning = true;
    this.tree.begin();
    try {
      const result = await this.withProgress(targets.map(({ fsPath }) => fsPath));
      const outcome = describeOutcome(result);
      this.tree.end(outcome, isFailure(result) ? undefined : result);
      this.log.info([outcome, ...(isFailure(result) ? [] : result.models)].join('\n'));
      if (isFailure(result) || result.failure !== undefined) void this.showFailure(outcome);
      else if (result.warning !== undefined) void this.showWarning(result.warning);
      return isFailure(result) ? undefined : result;
    } finally {
      this.isRunning = false;
    }
  }

  /** With a button, a notification shows its whole message. */
  private async showFailure(outcome: string): Promise<void> {
    if (await tell('error', `RTD-Guard: ${outcome}`, 'Show Output')) this.log.show();
  }

  private async showWarning(warning: string): Promise<void> {
    if (await tell('warning', `RTD-Guard: ${warning}`, 'Calibrate')) {
      await commands.executeCommand('rtdGuard.calibrate');
    }
  }

  private withProgress(paths: readonly string[]): Thenable<Attempt<ScanResult>> {
    return window.withProgress(
      { location: ProgressLocation.Notification, title: 'RTD-Guard is scanning', cancellable: true },
      async (bar, token) => {
        // Until it has a value, the bar is an endless animation.
        let shown = 0.01;
        bar.report({ message: 'opening the models', increment: 100 * shown });
        const listener = this.server.on(toExtension.scanProgress, ({ items, counts, fraction }) => {
          this.tree.add(items, `Scanning: ${describeCounts(counts)} so far.`);
          bar.report({ message: describeCounts(counts), increment: 100 * Math.max(0, fraction - shown) });
          shown = Math.max(shown, fraction);
        });
        try {
          return await (await this.server.started()).sendRequest(toServer.scan, { paths }, token);
        } catch {
          return { reason: 'The language server stopped. Scan again to resume from the cached results.' };
        } finally {
          listener.dispose();
        }
      },
    );
  }
}

function describeOutcome(result: Attempt<ScanResult>): string {
  if (isFailure(result)) return `The scan did not finish. ${result.reason}`;
  const { counts, rules, warning, isCancelled, failure } = result;
  const total = totalOf(counts);
  if (total === 0) return `Found no text to check. RTD-Guard reads ${READABLE_FORMATS}.`;
  const summary = `${plural(total, 'passage')}: ${describeCounts(counts)}.`;
  if (isCancelled) return `Cancelled. ${summary} Scan again to resume.`;
  if (failure !== undefined) return `${summary} The scan stopped early. ${failure}`;
  return [summary, ...rules.map((rule) => `Threshold ${describeThreshold(rule)}.`), warning ?? ''].join(' ').trim();
}

import { basename, dirname } from 'node:path';
import { commands, Uri, window, workspace } from 'vscode';
import { succeeded } from '../../core/failure';
import { type ImportRequest, toServer } from '../../protocol';
import { activeFile, chooseFile, isDataset } from '../files';
import type { Server } from '../language-server';
import { asSentences, tell } from '../messages';
import type { Consent } from '../setup/consent';
import { withSteps } from './progress';

/** "Import Results": take in a report from elsewhere, and bring it to the desk by a scan that finds it in the cache. */
export async function importResults(server: Server, consent: Consent, clicked?: Uri): Promise<void> {
  const active = activeFile();
  const dataset = clicked ?? (isDataset(active) ? active : await chooseFile('The dataset that was scanned'));
  if (!dataset) return;
  const files = await window.showOpenDialog({
    title: `Results for ${basename(dataset.fsPath)}: a JSONL report, or any file in the Spark job's folder`,
    defaultUri: Uri.joinPath(dataset, '..'),
    openLabel: 'Import',
    canSelectMany: true,
  });
  if (!files || !(await consent.allowsCommand(dataset))) return;
  const reports = files.map(({ fsPath }) => (/^(part-|_SUCCESS$)/.test(basename(fsPath)) ? dirname(fsPath) : fsPath));
  const lines = await send(server, { reports: [...new Set(reports)], dataset: dataset.fsPath });
  if (!lines) return;
  void tell('info', `RTD-Guard took in results for ${workspace.asRelativePath(dataset)}. ${lines.join('. ')}.`);
  void commands.executeCommand('rtdGuard.review');
  await commands.executeCommand('rtdGuard.scanResource', dataset);
}

/** Undefined if it was cancelled or refused. */
async function send(server: Server, request: ImportRequest): Promise<string[] | undefined> {
  const result = await withSteps(server, 'importing', toServer.import, request);
  const outcome = result && succeeded(result);
  if (!outcome || !('mismatch' in outcome)) return outcome && asSentences(outcome);
  // The editor drops a notification that comes with several others, which would leave the command waiting unseen.
  const goesOn = await window.showErrorMessage(outcome.mismatch, { modal: true }, 'Import the Matching Results');
  return goesOn === undefined ? undefined : send(server, { ...request, matchingOnly: true });
}

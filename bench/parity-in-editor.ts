import { setTimeout as sleep } from 'node:timers/promises';
import { commands, languages, Uri, window, workspace } from 'vscode';
import { itemAt } from '../src/core/failure';
import type { ScanResult } from '../src/protocol';
import { until } from '../test/support/waiting';
import type { Run } from './parity-runs';

/** Scans one row, which loads the models, and then the file. The flagged rows are read off its squiggles. */
export async function main(): Promise<Run> {
  const uriOf = (name: string): Uri => Uri.joinPath(itemAt(workspace.workspaceFolders ?? [], 0).uri, name);
  const file = uriOf('data.jsonl');
  await window.showTextDocument(file);
  await sleep(10_000); // The window itself is still starting.

  const began = performance.now();
  await commands.executeCommand('rtdGuard.scanResource', uriOf('start.txt'));
  const started = performance.now();
  const { counts } = await commands.executeCommand<ScanResult>('rtdGuard.scanResource', file);
  const ended = performance.now();

  await until('the squiggles', () => languages.getDiagnostics(file).length === counts.flagged);
  const flagged = languages.getDiagnostics(file).map(({ range }) => range.start.line);
  return { scanning: (ended - started) / 1000, whole: (ended - began) / 1000, flagged: flagged.sort((a, b) => a - b) };
}

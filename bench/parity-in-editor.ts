import { commands, languages, Uri, window, workspace } from 'vscode';
import { itemAt } from '../src/core/failure';
import type { ScanResult } from '../src/protocol';
import { until } from '../test/support/waiting';

export interface EditorRun {
  readonly rate: number;
  readonly flagged: number[];
}

/** Times a scan of the workspace, with its models not yet loaded, and then reads the squiggles of the open file. */
export async function main(): Promise<EditorRun> {
  const file = Uri.joinPath(itemAt(workspace.workspaceFolders ?? [], 0).uri, 'data.jsonl');
  await window.showTextDocument(file);
  await new Promise((resolve) => setTimeout(resolve, 10_000)); // The window itself is still starting.

  const began = performance.now();
  const { counts } = await commands.executeCommand<ScanResult>('rtdGuard.scanWorkspace');
  const rate = (1000 * (counts.flagged + counts.clear)) / (performance.now() - began);

  await commands.executeCommand('rtdGuard.scanResource', file);
  await until('the squiggles', () => languages.getDiagnostics(file).length === counts.flagged);
  return {
    rate,
    flagged: languages
      .getDiagnostics(file)
      .map(({ range }) => range.start.line)
      .sort((a, b) => a - b),
  };
}

import { join } from 'node:path';
import { commands, Uri, workspace } from 'vscode';
import { DEFAULT_VICTIM } from '../core/options';

/** "Try the Sample". It scans a copy, since verdicts are written beside their data. */
export async function trySample(extension: Uri, storage: Uri): Promise<void> {
  const copy = Uri.file(join(storage.fsPath, 'sample', 'reviews.jsonl'));
  await workspace.fs.copy(Uri.joinPath(extension, 'media/sample/reviews.jsonl'), copy, { overwrite: true });
  // Whatever classifier the user has chosen, the sample's attacks were made against this one.
  const configuration = JSON.stringify({ victim: DEFAULT_VICTIM, field: ['text'], idField: 'id', labelField: 'label' });
  await workspace.fs.writeFile(Uri.joinPath(copy, '../rtd-guard.json'), Buffer.from(configuration));
  if (await commands.executeCommand('rtdGuard.scanResource', copy)) await commands.executeCommand('rtdGuard.review');
}

import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commands, Uri, workspace } from 'vscode';
import { DEFAULT_VICTIM } from '../../core/options';

/** "Try the Sample". */
export function trySample(extension: Uri, copy: Uri): Promise<void> {
  // Whatever classifier the user has chosen, the sample's attacks were made against this one. It can embed
  // the rows too, which spares a download.
  const options = {
    victim: DEFAULT_VICTIM,
    embedder: DEFAULT_VICTIM,
    field: ['text'],
    idField: 'id',
    labelField: 'label',
  };
  return auditCopy(extension, copy, [Uri.joinPath(copy, '../test.jsonl')], options);
}

/** "Try the Chat Sample", which needs no model. */
export function trySampleChats(extension: Uri, sample: Uri): Promise<void> {
  return auditCopy(extension, Uri.joinPath(sample, '../chats.jsonl'), [], {});
}

/** It audits a copy, since verdicts are written beside their data. */
async function auditCopy(extension: Uri, copy: Uri, against: readonly Uri[], options: object): Promise<void> {
  for (const file of [copy, ...against]) {
    await workspace.fs.copy(Uri.joinPath(extension, 'media/sample', basename(file.fsPath)), file, { overwrite: true });
  }
  const configuration = JSON.stringify({ version: 2, inherit: false, ...options });
  await workspace.fs.writeFile(Uri.joinPath(copy, '../rtd-guard.json'), Buffer.from(configuration));
  if (await commands.executeCommand('rtdGuard.audit', copy, { against })) {
    await commands.executeCommand('rtdGuard.review');
  }
}

/** The editor reads extensions' walkthroughs only when it is first asked for one, and shows its own meanwhile. */
export async function openWalkthrough(extensionId: string): Promise<void> {
  for (const wait of [0, 1000]) {
    await sleep(wait);
    await commands.executeCommand('workbench.action.openWalkthrough', `${extensionId}#start`);
  }
}

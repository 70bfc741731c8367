import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commands, Uri, workspace } from 'vscode';
import { DEFAULT_VICTIM } from '../../core/options';

/** "Try the Sample". It audits a copy, since verdicts are written beside their data. */
export async function trySample(extension: Uri, copy: Uri): Promise<void> {
  const test = Uri.joinPath(copy, '../test.jsonl');
  for (const file of [copy, test]) {
    await workspace.fs.copy(Uri.joinPath(extension, 'media/sample', basename(file.fsPath)), file, { overwrite: true });
  }
  // Whatever classifier the user has chosen, the sample's attacks were made against this one. It can embed
  // the rows too, which spares a download.
  const configuration = JSON.stringify({
    version: 2,
    inherit: false,
    victim: DEFAULT_VICTIM,
    embedder: DEFAULT_VICTIM,
    field: ['text'],
    idField: 'id',
    labelField: 'label',
  });
  await workspace.fs.writeFile(Uri.joinPath(copy, '../rtd-guard.json'), Buffer.from(configuration));
  if (await commands.executeCommand('rtdGuard.audit', copy, { against: [test] })) {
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

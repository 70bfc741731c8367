import { readdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { Uri, window, workspace } from 'vscode';
import { isHeldOut, splitNamedBy } from '../../core/splits';
import { isDataset, isFolder } from '../files';

/** Asks what a dataset must not overlap. Undefined if the user backs out. A folder's own splits are compared in any case. */
export async function chooseTestSets(dataset: Uri): Promise<Uri[] | undefined> {
  const isTestSet = (name: string): boolean => isHeldOut(splitNamedBy(name));
  if (isFolder(dataset) && (await readdir(dataset.fsPath, { recursive: true })).some(isTestSet)) return [];
  const beside = (await readdir(dirname(dataset.fsPath)))
    .filter((name) => isTestSet(name) && name !== basename(dataset.fsPath))
    .map((name) => Uri.joinPath(dataset, '..', name))
    .filter((uri) => isFolder(uri) || isDataset(uri))
    .slice(0, 5);
  const items = [
    ...beside.map((uri) => ({ label: `Audit, and look for rows of ${basename(uri.fsPath)}`, uris: [uri] })),
    { label: 'Audit without a test set', uris: [] },
    { label: 'Choose test sets…', uris: undefined },
  ];
  const options = {
    title: `Audit ${workspace.asRelativePath(dataset)}`,
    placeHolder: 'Is there a test set that these rows must not overlap?',
  };
  const choice = await window.showQuickPick(items, options);
  return (
    choice &&
    (choice.uris ??
      window.showOpenDialog({ title: 'The test sets', canSelectMany: true, defaultUri: Uri.joinPath(dataset, '..') }))
  );
}

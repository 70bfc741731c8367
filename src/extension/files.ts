/** Which files we read, and which one a command means. */
import { statSync } from 'node:fs';
import { basename, sep } from 'node:path';
import { languages, type Tab, type TextDocument, type Uri, window, workspace } from 'vscode';
import { isOwnName } from '../core/own-files';
import { RECORD_SCHEME } from '../protocol';
import catalogue from './catalogue.json';

/** The documents for which checking is offered. */
const SUPPORTED_DOCUMENTS = [
  { scheme: 'file', language: 'jsonl' },
  { scheme: 'file', language: 'markdown' },
  { scheme: 'file', pattern: catalogue.editableFiles },
];

/** The documents that the server can read. */
export const READABLE_DOCUMENTS = [
  ...SUPPORTED_DOCUMENTS,
  { scheme: 'file', pattern: '**/*.json' },
  { scheme: RECORD_SCHEME },
];

export function isDataset(uri: Uri | undefined): uri is Uri {
  return uri?.scheme === 'file' && new RegExp(catalogue.datasetNames, 'i').test(uri.path);
}

export function isFolder(uri: Uri | undefined): boolean {
  return uri?.scheme === 'file' && (statSync(uri.fsPath, { throwIfNoEntry: false })?.isDirectory() ?? false);
}

/** Or is that file. */
export function holds(folder: Uri, file: Uri): boolean {
  return file.scheme === 'file' && (file.fsPath + sep).startsWith(folder.fsPath + sep);
}

export function isSupported(document: TextDocument): boolean {
  return languages.match(SUPPORTED_DOCUMENTS, document) > 0;
}

export function activeFile(): Uri | undefined {
  return fileIn(window.tabGroups.activeTabGroup.activeTab);
}

/** The active one first. */
export function openDatasets(): Uri[] {
  const open = [activeFile(), ...window.tabGroups.all.flatMap(({ tabs }) => tabs.map(fileIn))].filter(isDataset);
  return [...new Map(open.map((uri) => [uri.toString(), uri])).values()];
}

/** For a command that was given none, and runs while the walkthrough or the desk is in front. */
export async function chooseFile(title: string): Promise<Uri | undefined> {
  const open = openDatasets().map((uri) => ({ uri, label: workspace.asRelativePath(uri) }));
  if (open.length === 0) return browse(title);
  const choice = await window.showQuickPick([...open, { uri: undefined, label: 'Another file…' }], { title });
  return choice && (choice.uri ?? browse(title));
}

export async function browse(title: string): Promise<Uri | undefined> {
  return (await window.showOpenDialog({ title, defaultUri: workspace.workspaceFolders?.[0]?.uri }))?.[0];
}

/** By the tab, since a large or binary file has no editor that an extension can see. */
function fileIn(tab: Tab | undefined): Uri | undefined {
  const { uri } = (tab?.input ?? {}) as { uri?: Uri };
  return uri?.scheme === 'file' && !isOwnName(basename(uri.fsPath)) ? uri : undefined;
}

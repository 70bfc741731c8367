import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type QuickPickItem, QuickPickItemKind, Uri, window, workspace } from 'vscode';
import { exportNamesOf } from '../../core/export-names';
import { type Attempt, Problem, succeeded } from '../../core/failure';
import type { ReportFormat } from '../../core/options';
import { listed, type Outcomes } from '../../core/wording/phrases';
import { type ExportRequest, type OutputRequest, type Scope, toServer } from '../../protocol';
import { activeFile, chooseFile, holds, isDataset, isFolder } from '../files';
import type { Findings } from '../findings';
import type { Server } from '../language-server';
import { asSentences, tell } from '../messages';
import type { Consent } from '../setup/consent';
import { withSteps } from './progress';

const REPORTS: readonly (QuickPickItem & { format: ReportFormat })[] = [
  { format: 'html', label: 'HTML', description: 'for the supplier: the decision, the counts and the rows' },
  { format: 'csv', label: 'CSV', description: 'the score, verdict and outcome of every row, by id' },
  { format: 'sarif', label: 'SARIF', description: 'for code scanning tools' },
];

/** "Export" and "Save a Report". Wherever they are started from, they apply the threshold that the desk shows. */
export class Exporter {
  constructor(
    private readonly server: Server,
    private readonly consent: Consent,
    private readonly findings: Findings,
    private readonly desk: { readonly scope: Scope },
  ) {}

  async export(clicked?: Uri): Promise<void> {
    const dataset = clicked ?? (await this.chooseDataset());
    if (!dataset || !(await saveFirst(this.withTestSets([dataset])))) return;
    const threshold = this.thresholdFor([dataset]);
    const hasVotes = this.findings.listings.some(
      (listing) => listing.hasVotes && holds(dataset, Uri.parse(listing.uri)),
    );
    const choice = await chooseOutputs(dataset.fsPath, dirname(dataset.fsPath), describeMoved(threshold), hasVotes);
    if (!choice || !(await this.consent.allowsCommand(dataset))) return;
    const request = { paths: [dataset.fsPath], threshold, ...choice };
    const lines = linesOf(await withSteps(this.server, 'exporting', toServer.export, request));
    const detail = lines?.join('\n\n').replaceAll(dirname(choice.kept), '.');
    if (detail) {
      await window.showInformationMessage(`${basename(dataset.fsPath)} is exported.`, { modal: true, detail });
    }
  }

  async report(clicked?: Uri): Promise<void> {
    const scanned = this.findings.datasets;
    // An audit's report is of one dataset.
    const isAudited = this.findings.listings.some(({ auditRemarks }) => auditRemarks);
    const files = clicked
      ? [clicked]
      : isAudited && scanned.length > 1
        ? [(await this.chooseDataset()) ?? []].flat()
        : scanned.length > 0
          ? scanned
          : [activeFile() ?? []].flat();
    const [first] = files;
    if (!first && isAudited) return;
    if (!first) throw new Problem('There is nothing to report yet. Scan a file first.');
    if (!(await saveFirst(this.withTestSets(files)))) return;
    const threshold = this.thresholdFor(files);
    const items = [true, false].flatMap((withText) => [
      {
        label: withText ? 'With the texts' : 'Without the texts',
        kind: QuickPickItemKind.Separator,
        format: 'html' as const,
        withText,
      },
      ...REPORTS.map((report) => ({
        ...report,
        label: `${report.label}${withText ? '' : ', without the texts'}`,
        withText,
      })),
    ]);
    const choice = await window.showQuickPick(items, {
      title: `Report on ${files.length > 1 ? `${files.length} files` : basename(first.fsPath)}${describeMoved(threshold)}`,
    });
    if (!choice) return;
    const { format, withText } = choice;
    const suggested =
      files.length > 1
        ? join(workspace.getWorkspaceFolder(first)?.uri.fsPath ?? dirname(first.fsPath), 'rtd-guard')
        : first.fsPath;
    const output = await window.showSaveDialog({ defaultUri: Uri.file(`${suggested}.audit.${format}`) });
    if (!output || !(await this.consent.allowsCommand(first))) return;
    const request = { paths: files.map(({ fsPath }) => fsPath), threshold, format, withText, output: output.fsPath };
    const lines = linesOf(await withSteps(this.server, 'writing the report', toServer.report, request));
    if (lines) void tell('info', `RTD-Guard wrote ${workspace.asRelativePath(output)}. ${lines.join(' ')}.`);
  }

  /** All that the results of these files depend on. */
  private withTestSets(files: readonly Uri[]): Uri[] {
    const listings = this.findings.listings.filter(({ uri }) => files.some((file) => holds(file, Uri.parse(uri))));
    const paths = new Set(listings.flatMap(({ dataset = [], testSets }) => [...dataset, ...testSets]));
    return [...files, ...Array.from(paths, (path) => Uri.file(path))];
  }

  private thresholdFor(files: readonly Uri[]): number | undefined {
    const { uri, threshold } = this.desk.scope;
    const shown = uri === undefined ? this.findings.listings.map((listing) => listing.uri) : [uri];
    return files.every((file) => shown.some((own) => holds(file, Uri.parse(own)))) ? threshold : undefined;
  }

  private async chooseDataset(): Promise<Uri | undefined> {
    const active = activeFile();
    const scanned = this.findings.datasets.filter((uri) => isFolder(uri) || isDataset(uri));
    if (isDataset(active)) return scanned.find((dataset) => holds(dataset, active)) ?? active;
    if (scanned.length === 0) return chooseFile('The dataset to export');
    if (scanned.length === 1) return scanned[0];
    const items = scanned.map((uri) => ({ uri, label: workspace.asRelativePath(uri) }));
    return (await window.showQuickPick(items, { title: 'Which dataset?' }))?.uri;
  }
}

function describeMoved(threshold: number | undefined): string {
  return threshold === undefined ? '' : `, at the desk's threshold of ${threshold}`;
}

/** What is handed on is read from the disk, and must be what the views show. False if the user backed out. */
async function saveFirst(files: readonly Uri[]): Promise<boolean> {
  const unsaved = workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && files.some((file) => holds(file, uri)),
  );
  if (unsaved.length === 0) return true;
  const names = listed(unsaved.map(({ fileName }) => basename(fileName)));
  const options = { modal: true, detail: 'An export or a report is made from the saved file.' };
  if (!(await window.showWarningMessage(`Save the changes to ${names} first?`, options, 'Save'))) return false;
  return (await Promise.all(unsaved.map(async (document) => document.save()))).every(Boolean);
}

async function chooseOutputs(
  dataset: string,
  folder: string,
  remark: string,
  hasVotes: boolean,
): Promise<Omit<ExportRequest, keyof OutputRequest> | undefined> {
  const names = exportNamesOf(basename(dataset), isFolder(Uri.file(dataset)));
  const [kept, quarantine] = [join(folder, names.kept), join(folder, names.quarantine)];
  const changes = join(folder, names.changes);
  const byItem = {
    label: 'Export one row for each item',
    detail: 'Its label is the consensus of its votes, or your correction.',
    keepUnchecked: false,
    consensus: true,
  };
  const items: (QuickPickItem & { keepUnchecked?: boolean; consensus?: boolean })[] = [
    ...(hasVotes ? [byItem] : []),
    {
      label: 'Export',
      detail: 'Keeps the rows that are clear, judged fine or corrected. Unchecked rows are quarantined.',
      keepUnchecked: false,
    },
    { label: 'Export, and keep the unchecked rows too', keepUnchecked: true },
    { label: 'Choose another folder…', keepUnchecked: undefined },
  ];
  const placeHolder = `To ${workspace.asRelativePath(kept)}, ${basename(quarantine)} and ${basename(changes)}`;
  const choice = await window.showQuickPick(items, { title: `Export ${basename(dataset)}${remark}`, placeHolder });
  if (!choice) return undefined;
  const { keepUnchecked, consensus } = choice;
  if (keepUnchecked === undefined) {
    const [other] =
      (await window.showOpenDialog({ canSelectFolders: true, canSelectFiles: false, defaultUri: Uri.file(folder) })) ??
      [];
    return other && chooseOutputs(dataset, other.fsPath, remark, hasVotes);
  }
  const existing = [kept, quarantine, changes].filter((path) => existsSync(path)).map((path) => basename(path));
  const mayWrite =
    existing.length === 0 ||
    (await window.showWarningMessage(`Replace ${listed(existing)}?`, { modal: true }, 'Replace'));
  return mayWrite ? { kept, quarantine, changes, keepUnchecked, consensus } : undefined;
}

/** Undefined if it was cancelled. */
function linesOf(result: Attempt<Outcomes> | undefined): string[] | undefined {
  return result && asSentences(succeeded(result));
}

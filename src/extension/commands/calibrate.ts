import { basename } from 'node:path';
import { type LogOutputChannel, Uri, window, workspace } from 'vscode';
import { isFailure, succeeded } from '../../core/failure';
import type { Goal } from '../../core/scoring/calibration';
import { toServer } from '../../protocol';
import { activeFile, browse, chooseFile, holds, isDataset, isFolder } from '../files';
import type { Findings } from '../findings';
import type { Server } from '../language-server';
import { asSentences, tell } from '../messages';
import type { Consent } from '../setup/consent';
import { withSteps } from './progress';

const TITLE = 'Calibrate RTD-Guard';
const WHICH_FILE = 'Rows that you trust, or the dataset itself';

/** "Calibrate": ask for a file and a goal, fit the threshold, and say what came of it. */
export class Calibrator {
  constructor(
    private readonly server: Server,
    private readonly consent: Consent,
    private readonly findings: Findings,
    private readonly log: LogOutputChannel,
  ) {}

  /** @param dataset that the threshold is for, if the user has said so. */
  async calibrate(clicked?: Uri, dataset?: Uri): Promise<void> {
    const file = clicked ?? activeFile() ?? (await chooseFile(WHICH_FILE));
    const goal = file && (await chooseGoal(workspace.asRelativePath(file)));
    if (goal === 'another file') {
      const other = await browse(WHICH_FILE);
      return other && this.calibrate(other, dataset ?? file);
    }
    if (!file || !goal) return;
    const owner = 'reviewBudget' in goal ? {} : dataset ? { dataset } : await this.chooseOwner(file);
    if (!owner || !(await this.consent.allowsCommand(owner.dataset ?? file))) return;

    const request = { uri: file.toString(), goal, dataset: owner.dataset?.fsPath };
    const result = await withSteps(this.server, 'calibrating', toServer.calibrate, request);
    if (!result) return;
    if (isFailure(result)) {
      this.log.error(result.reason);
      if (await tell('error', `RTD-Guard: ${result.reason}`, 'Show Output')) this.log.show();
      return;
    }
    await this.server.configure();
    const lines = asSentences(result);
    this.log.info(lines.join('\n'));
    await window.showInformationMessage('RTD-Guard is calibrated.', { modal: true, detail: lines.join('\n\n') });
  }

  /** Trusted rows often lie apart from the data that they are for. Undefined if the user backs out. */
  private async chooseOwner(rows: Uri): Promise<{ dataset?: Uri } | undefined> {
    const { datasets } = this.findings;
    const tables = succeeded(await this.server.request(toServer.findDatasets, {})).map((uri) => Uri.parse(uri));
    const elsewhere = [
      ...datasets.filter((dataset) => isFolder(dataset) || isDataset(dataset)),
      ...tables.filter((table) => !datasets.some((dataset) => holds(dataset, table))),
    ].filter((dataset) => !holds(dataset, rows));
    if (elsewhere.length === 0) return {};
    const items = elsewhere.map((dataset) => ({ dataset, label: workspace.asRelativePath(dataset) }));
    const all = { dataset: undefined, label: `All the data that has the classifier of ${basename(rows.fsPath)}` };
    return window.showQuickPick([...items, all], { title: TITLE, placeHolder: 'Which dataset is the threshold for?' });
  }
}

async function chooseGoal(file: string): Promise<Goal | 'another file' | undefined> {
  const rates = [
    { label: '1% false alarms', description: 'from 150 rows, and best with 1,000', falseAlarms: 0.01 },
    { label: '5% false alarms', description: 'catches more; from 30 rows', falseAlarms: 0.05 },
    { label: '0.1% false alarms', description: 'for large datasets; from 1,500 rows', falseAlarms: 0.001 },
  ].map((rate) => ({ ...rate, detail: `You trust that ${file} holds no attacks.` }));
  const budget = { label: 'A review budget…', detail: `Flags as many rows of ${file} as you have time to read.` };
  const another = {
    label: 'Another file…',
    detail: 'False alarms are best measured on clean rows of the same source.',
  };
  const choice = await window.showQuickPick([...rates, budget, another], {
    title: TITLE,
    placeHolder: 'What should the threshold be fitted to?',
  });
  if (!choice) return undefined;
  if (choice === another) return 'another file';
  if ('falseAlarms' in choice) return { falseAlarms: Number(choice.falseAlarms) };
  const count = await window.showInputBox({
    title: TITLE,
    prompt: `How many rows of ${file.replaceAll('](', '] (')} can you review?`,
    validateInput: (text) => (/^[1-9]\d{0,8}$/.test(text) ? undefined : 'Give a whole number, such as 200.'),
  });
  return count === undefined ? undefined : { reviewBudget: Number(count) };
}

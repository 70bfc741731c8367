/** What a command would have to download, so that the user can be asked first. */
import { URI } from 'vscode-uri';
import { modelsNeededBy } from '../../checks/detectors';
import { parseChoice } from '../../configuration/schema';
import { isFailure } from '../../core/failure';
import { type Options, resolveOptions } from '../../core/options';
import type { Passage } from '../../core/passage';
import { describeDownload } from '../../models/inventory';
import type { ModelLibrary } from '../../models/model-library';
import { sampleOf } from '../../numerics/sample';
import type { PlannedCommand } from '../../protocol';
import { discover } from '../../scan/discovery';
import { embedderFor, LANGUAGE_SAMPLE } from '../../scan/engine/embedder-choice';
import { entriesIn } from '../../scan/input';
import type { Workspace } from '../workspace';

const MOST_FILES = 30;

export async function pendingDownloadOf(
  { uri, choice, job }: PlannedCommand,
  workspace: Workspace,
  library: ModelLibrary,
): Promise<string | undefined> {
  const inForce = workspace.soundOptionsFor(uri);
  const options = resolveOptions(inForce ?? {}, parseChoice(choice ?? {}));
  const { victim, ...others } = modelsNeededBy(options);
  const rows = job && uri && options.embedder === 'auto' ? await firstRowsIn(uri, options) : [];
  const forDetector = [...Object.values(others), ...(victim && (!job || inForce?.hasOwnVictim) ? [victim] : [])];
  return describeDownload(library, [
    ...(job === 'stand-in' ? [] : forDetector),
    ...(job ? [await embedderFor(options.embedder, rows)] : []),
  ]);
}

/** A fault in them is the audit's to report. */
async function firstRowsIn(uri: string, options: Options): Promise<Passage[]> {
  const found = await discover([URI.parse(uri).fsPath], new AbortController().signal).catch(() => undefined);
  const rows: Passage[] = [];
  for (const input of sampleOf(found?.inputs.filter(({ stream }) => !stream) ?? [], MOST_FILES)) {
    let count = 0;
    for await (const entry of entriesIn(input, options, { isGlimpse: true })) {
      if (!isFailure(entry)) rows.push(entry);
      if (++count === LANGUAGE_SAMPLE) break;
    }
  }
  return rows;
}

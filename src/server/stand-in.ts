import { basename } from 'node:path';
import { URI } from 'vscode-uri';
import { DEFAULT_EMBEDDER } from '../core/options';
import { DEFAULT_TRAINING_TEXTS, drawTrainingSet, fitStandIn } from '../fitting/victim';
import { prepareFolder } from '../inference/output-folder';
import type { Outcomes, StandInRequest } from '../protocol';
import { streamDataset } from '../scan/dataset';
import type { Services } from './services';

export async function fitStandInOn(
  { uri, folder }: StandInRequest,
  { engine, workspace, turns, observer }: Services,
  signal: AbortSignal,
  onProgress: (done: number, total: number) => void,
): Promise<Outcomes> {
  const file = URI.parse(uri).fsPath;
  const options = workspace.optionsFor(uri);
  const training = await drawTrainingSet(streamDataset(file, options, observer, signal), DEFAULT_TRAINING_TEXTS, 0);
  prepareFolder(folder, 'victim.json');
  const embedder = await engine.openEmbedder(DEFAULT_EMBEDDER, options);
  const { standIn, lines } = await fitStandIn(
    training,
    embedder,
    { files: [basename(file)], seed: 0 },
    { signal, onProgress, inTurn: (work) => turns.take('workspace', signal, work) },
  );
  await standIn.write(folder);
  return { lines };
}

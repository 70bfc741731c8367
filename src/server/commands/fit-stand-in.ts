import { basename } from 'node:path';
import { URI } from 'vscode-uri';
import { DEFAULT_EMBEDDER } from '../../core/options';
import type { Outcomes } from '../../core/phrases';
import { DEFAULT_TRAINING_TEXTS, drawTrainingSet, fitStandIn } from '../../fitting/victim';
import { prepareFolder } from '../../inference/output-folder';
import type { StandInRequest } from '../../protocol';
import { streamDataset } from '../../scan/dataset';
import { type CommandContext, paceOf } from './context';

export async function fitStandInOn({ uri, folder }: StandInRequest, context: CommandContext): Promise<Outcomes> {
  const { engine, workspace, observer } = context.services;
  const [file, options] = [URI.parse(uri).fsPath, workspace.optionsFor(uri)];
  const rows = streamDataset(file, options, observer, context.signal);
  const training = await drawTrainingSet(rows, DEFAULT_TRAINING_TEXTS, 0);
  prepareFolder(folder, 'victim.json');
  const embedder = await engine.openEmbedder(DEFAULT_EMBEDDER, options);
  const { standIn, lines } = await fitStandIn(
    training,
    embedder,
    { files: [basename(file)], seed: 0 },
    paceOf(context),
  );
  await standIn.write(folder);
  return lines;
}

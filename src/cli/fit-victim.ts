import { basename } from 'node:path';
import { drawTrainingSet, fitStandIn } from '../fitting/victim';
import { prepareFolder } from '../inference/output-folder';
import { NO_CACHE } from '../store/result-cache';
import { type Context, optionsFor, paceOn, rowsOfFiles, withEngine } from './context';
import type { SharedFlags } from './flags';
import { printTable } from './table';

export interface FitVictimFlags extends SharedFlags {
  readonly output: string;
  readonly encoder: string;
  readonly sample: number;
  readonly seed: number;
}

export async function fitVictim(files: readonly string[], flags: FitVictimFlags, context: Context): Promise<void> {
  const { terminal } = context;
  const { output, seed } = flags;
  const training = await drawTrainingSet(rowsOfFiles(files, flags, context), flags.sample, seed);
  prepareFolder(output, 'victim.json');
  await withEngine(context, flags, NO_CACHE, async (engine) => {
    const embedder = await engine.openEmbedder(flags.encoder, optionsFor(files[0], flags, context));
    const origin = { files: files.map((file) => basename(file)), seed };
    const { standIn, lines } = await fitStandIn(training, embedder, origin, paceOn(terminal, 'Embedding'));
    await standIn.write(output);
    terminal.clear();
    printTable([...lines, ['use it with', `--victim ${output}`]]);
  });
}

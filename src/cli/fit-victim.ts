import { basename, resolve } from 'node:path';
import { drawTrainingSet, fitStandIn } from '../fitting/victim';
import { prepareFolder } from '../inference/output-folder';
import { NO_CACHE } from '../store/result-cache';
import { type Context, keep, optionsFor, paceOn, rowsOfFiles, withEngine } from './context';
import { optionsInFlags, type SharedFlags } from './flags';
import { printTable } from './terminal';

export interface FitVictimFlags extends SharedFlags {
  readonly output: string;
  readonly encoder: string;
  readonly sample: number;
  readonly seed: number;
  readonly save?: boolean;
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
    const use = flags.save
      ? keep({ ...optionsInFlags(flags), victim: resolve(output) }, files[0], context)
      : [['use it with', `--victim ${output}`]];
    printTable([...lines, ...use]);
  });
}

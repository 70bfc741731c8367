import { basename } from 'node:path';
import { STAND_IN_FILE } from '../core/own-files';
import type { Outcomes } from '../core/wording/phrases';
import { DEFAULT_TRAINING_TEXTS, drawTrainingSet, fitStandIn } from '../fitting/victim';
import { prepareFolder } from '../models/fitted/output-folder';
import { availableEmbedderFor } from '../scan/engine/embedder-choice';
import { type Context, paceOf, rowsOf } from './context';

export interface StandInPlan {
  readonly output: string;
  readonly encoder?: string;
  /** The most texts to train on. */
  readonly sample?: number;
  readonly seed?: number;
}

/** Trains a stand-in for a classifier on the files' own labels, and writes its folder. */
export async function fitVictim(files: readonly string[], plan: StandInPlan, context: Context): Promise<Outcomes> {
  const { output, sample = DEFAULT_TRAINING_TEXTS, seed = 0 } = plan;
  const training = await drawTrainingSet(rowsOf(files, context), sample, seed);
  prepareFolder(output, STAND_IN_FILE);
  const options = context.optionsFor(files[0]);
  const { engine, observer, signal } = context;
  const named = plan.encoder ?? options.embedder;
  const reference = await availableEmbedderFor(named, training.rows, { library: engine.library, observer }, signal);
  const embedder = await engine.openEmbedder(reference, options);
  const origin = { files: files.map((file) => basename(file)), seed };
  const { standIn, lines } = await fitStandIn(training, embedder, origin, paceOf(context, 'Embedding'));
  standIn.write(output);
  return lines;
}

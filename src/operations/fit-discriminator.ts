import { basename, resolve } from 'node:path';
import { languagesOf } from '../checks/detectors/language';
import { using } from '../core/failure';
import type { Options } from '../core/options';
import type { Suggester } from '../core/scoring/models';
import { Random } from '../core/statistics/random';
import { listed, type Outcomes, plural } from '../core/wording/phrases';
import { progressOf } from '../core/wording/progress';
import { drawCorpus } from '../fitting/corpus';
import { fitHead, testHead } from '../fitting/discriminator';
import { type Sources, Swapper } from '../fitting/swapper';
import { folderSource } from '../models/files/file-source';
import { type LocatedModel, selectFiles } from '../models/files/model-files';
import { fingerprintOf, isMaskedLm, openModel, type StoredModel } from '../models/files/stored-model';
import { storedReference } from '../models/fitted/encoder-reference';
import { HEAD_FILES, writeHead } from '../models/fitted/head';
import { prepareFolder } from '../models/fitted/output-folder';
import type { LocalModels } from '../models/local-models';
import { readNeighbours } from '../rewording/thesaurus';
import { allRowsOf, type Context } from './context';

export interface HeadPlan {
  readonly output: string;
  readonly encoder: string;
  readonly depth: number;
  readonly words: number;
  readonly neighbours?: string;
  readonly seed: number;
}

/** Trains a head that spots replaced words on a frozen encoder, and writes its folder. */
export async function fitDiscriminator(files: readonly string[], plan: HeadPlan, context: Context): Promise<Outcomes> {
  const { engine, signal } = context;
  const options = context.optionsFor(files[0]);
  const neighbours = plan.neighbours === undefined ? undefined : await readNeighbours(plan.neighbours);
  const random = new Random(plan.seed);
  const texts: string[][] = [];
  for (const file of files) texts.push((await allRowsOf(file, context)).map(({ text }) => text));
  const corpus = drawCorpus(texts, plan.words, random);
  const detected = await languagesOf(corpus.training.slice(0, 2000));
  const languages = options.languages ?? detected;
  prepareFolder(plan.output, HEAD_FILES.manifest);

  const located = await engine.library.locate(plan.encoder, 'encoder', signal);
  const stored = await inspect(located);
  const depth = Math.min(plan.depth, stored.architecture.depth);
  const layers = [...new Set([0, Math.ceil(depth / 2), depth])];
  const models = await engine.place({ encoder: { ...located, layers } }, options);
  const sources: Sources = {
    wordNet: detected[0] === 'en' ? await engine.openWordNet() : undefined,
    neighbours,
    suggester: await openSuggester(models, options, isMaskedLm(stored) ? plan.encoder : undefined),
  };
  const swapper = new Swapper(corpus.training, sources, random);
  const onProgress = (stage: string, fraction: number): void =>
    context.onProgress(stage, progressOf(Math.floor(100 * fraction), 100));
  const encoder = models.encoder({ ...located, layers });
  const head = await fitHead(corpus.training, { encoder, swapper, random, onProgress }, signal);

  const training = {
    files: files.map((file) => basename(file)),
    neighbours: plan.neighbours && basename(plan.neighbours),
    filler: sources.suggester?.name,
    seed: plan.seed,
    words: plan.words,
    examples: head.examples,
  };
  const manifest = {
    encoder: located.isImmutable ? plan.encoder : storedReference(located.folder, plan.output),
    encoderFingerprint: fingerprintOf(stored, depth),
    layers,
    languages,
  };
  const save = (facts: object): void =>
    writeHead(plan.output, { ...manifest, training: facts }, head.standardisation, head.parameters);
  save(training);
  // It is tested as it was saved, in half precision and through the graph that scans use.
  const saved = await models.discriminator(await engine.library.locateDiscriminator(resolve(plan.output), signal));
  const wordAuc = await testHead(corpus.heldOut, saved, swapper, signal);
  save({ ...training, wordAuc });

  return [
    ['encoder', `${located.name}, layers ${listed(layers.map(String))}`],
    ['languages', languages.join(', ') || 'not known, so no text is refused for its language'],
    ['trained on', `${plural(head.examples, 'word piece')} of ${plural(corpus.training.length, 'text')}`],
    ['tested on', `${plural(corpus.heldOut.length, 'other text')}, freshly swapped`],
    ...Object.entries(wordAuc).map(
      ([method, auc]) => [`word AUC, ${method}`, auc?.toFixed(3) ?? 'not measured'] as const,
    ),
  ];
}

function inspect({ name, folder }: LocatedModel): Promise<StoredModel> {
  return using(`the encoder ${name}`, async () => openModel({ folder }, await selectFiles(folderSource(folder))));
}

/** The automatic filler is the encoder itself, which knows the text's language and is already on disk. */
async function openSuggester(
  models: LocalModels,
  { filler }: Options,
  encoder: string | undefined,
): Promise<Suggester | undefined> {
  const reference = filler === 'auto' ? encoder : filler;
  return reference === undefined ? undefined : models.suggester(reference);
}

import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import known from '../../models/known.json';
import { Problem, ProblemWithCode } from '../core/failure';
import type { Observer } from '../core/observer';
import { EMBEDDERS, isBuiltinHead } from '../core/options';
import { PYTHON_RECIPES } from '../core/python/recipes';
import { isOutside } from '../core/python/reference';
import { type AdapterFiles, selectAdapter } from './files/adapter';
import { folderSource, MissingFile, NeedsPython } from './files/file-source';
import { type LocatedModel, selectFiles, type Use } from './files/model-files';
import { modelIn } from './files/model-folder';
import { checkTokenizerClass } from './files/tokenizer-files';
import { resolvedReference } from './fitted/encoder-reference';
import { HEAD_FILES, type HeadManifest, isHeadFolder, readManifest } from './fitted/head';
import { isStandInFolder, readStandInManifest, StandIn } from './fitted/stand-in';
import { Outage, Refusal } from './hub/errors';
import type { Hub } from './hub/hub';
import { Refusals } from './hub/refusals';
import { parseRepository, type Repository } from './hub/repository';

const ELECTRA_SUBSTITUTE = 'builtin';

/** `locate` downloads only what is not in the cache. `pull` asks the hub even so, and even if it refused before. */
type Mode = 'locate' | 'pull';

/** Turns what the user wrote (a folder, a hub id, `builtin` or `auto`) into a model on disk. */
export class ModelLibrary {
  readonly refusals: Refusals;

  constructor(
    readonly hub: Hub,
    private readonly observer: Observer,
    /** It holds a folder for each builtin head. */
    private readonly installation: string,
  ) {
    this.refusals = new Refusals(hub.settings.cache);
  }

  locate(reference: string, use: Use | undefined, signal: AbortSignal, mode: Mode = 'locate'): Promise<LocatedModel> {
    return explained(reference, () => this.find(reference, use, mode, signal), use);
  }

  /** Offline, a copy that lacks the files of sentence-transformers is read as that library then reads it. */
  async locateEmbedder(reference: string, signal: AbortSignal): Promise<LocatedModel> {
    try {
      const isOurs = Object.values(EMBEDDERS).some((own) => own === reference);
      return { ...(await this.find(reference, 'embedder', 'locate', signal)), isOurs };
    } catch (error) {
      if (!(error instanceof Outage) || (await this.missingFor(reference, 'meanEmbedder'))) {
        throw explain(reference, error);
      }
      this.observer.notice({
        kind: 'warning',
        message: `The cache lacks the files that say how ${reference} pools its tokens, and ${error.message}. It takes their mean until it is online again.`,
      });
      return this.locate(reference, 'meanEmbedder', signal);
    }
  }

  /** Also takes a stand-in. Its name goes by its contents, so it keeps that when it is copied. */
  async locateVictim(reference: string, signal: AbortSignal, mode: Mode = 'locate'): Promise<LocatedModel> {
    if (!isStandInFolder(reference)) return this.locate(reference, 'classifier', signal, mode);
    const { encoder, classes } = (await explained(reference, () => StandIn.read(reference))).manifest;
    const { digest, use } = await readStandInManifest(reference);
    const hash = createHash('sha256').update(JSON.stringify([digest, classes]));
    return {
      ...(await explained(`${encoder}, the encoder of ${reference}`, () => this.find(encoder, use, mode, signal))),
      name: `stand-in@${hash.digest('hex').slice(0, 12)}`,
      digest: undefined,
      standIn: resolve(reference),
    };
  }

  /** Also takes a fitted or a builtin head, and `auto`, which is ELECTRA. */
  async locateDiscriminator(reference: string, signal: AbortSignal, mode: Mode = 'locate'): Promise<LocatedModel> {
    if (reference === 'auto') return this.orSubstitute(known.discriminator, ELECTRA_SUBSTITUTE, mode, signal);
    const head = this.headFolderOf(reference);
    if (head === undefined) return this.locate(reference, 'encoder', signal, mode);
    const { encoder, languages, digest, screenLayers } = await explained(reference, () => readHead(head));
    return {
      ...(await explained(`${encoder}, the encoder of ${reference}`, () =>
        this.find(encoder, 'encoder', mode, signal),
      )),
      name: `${isBuiltinHead(reference) ? reference : head}@${digest}`,
      digest: isBuiltinHead(reference) ? undefined : digest,
      isOurs: isBuiltinHead(reference),
      head,
      hasScreen: screenLayers && true,
      languages: languages.length > 0 ? languages : undefined,
    };
  }

  /** Those that a discriminator declares. */
  async languagesOf(reference: string, signal: AbortSignal): Promise<readonly string[] | undefined> {
    const head = this.headFolderOf(reference);
    const declaring =
      head === undefined ? this.locateDiscriminator(reference, signal) : explained(reference, () => readHead(head));
    return (await declaring).languages;
  }

  pull(reference: string, signal: AbortSignal): Promise<LocatedModel> {
    if (isStandInFolder(reference)) return this.locateVictim(reference, signal, 'pull');
    return reference === 'auto' || this.headFolderOf(reference) !== undefined
      ? this.locateDiscriminator(reference, signal, 'pull')
      : this.locate(reference, undefined, signal, 'pull');
  }

  /** The generator that was trained beside an ELECTRA discriminator, or a masked LM where there is none to be had. */
  async locateGeneratorFor(discriminator: LocatedModel, signal: AbortSignal): Promise<LocatedModel> {
    const size = /^google\/electra-(\w+)-discriminator@/.exec(discriminator.name)?.[1];
    return size
      ? this.orSubstitute(`google/electra-${size}-generator`, known.maskedLm, 'locate', signal)
      : this.locate(known.maskedLm, 'encoder', signal);
  }

  /** The hub id that would have to be downloaded for a reference. It asks no hub. */
  async missingFor(reference: string, use?: Use): Promise<string | undefined> {
    if (reference === 'auto') {
      const isRefused = (await this.refusals.recall(known.discriminator)) !== undefined;
      return this.missingFor(isRefused ? ELECTRA_SUBSTITUTE : known.discriminator);
    }
    if (isStandInFolder(reference)) {
      const manifest = await explained(reference, () => readStandInManifest(reference));
      return this.missingFor(manifest.encoder, manifest.use);
    }
    const head = this.headFolderOf(reference);
    const id = head === undefined ? reference : (await explained(reference, () => readHead(head))).encoder;
    if (isOutside(id)) return undefined;
    const repository = isFolder(id) ? undefined : parseRepository(id);
    const folder = isFolder(id) ? id : repository && (await this.hub.cached(repository, use))?.folder;
    if (folder === undefined) return id;
    // A fault in an adapter shows when it is opened.
    const adapter = use === 'base' ? undefined : await selectAdapter(folderSource(folder)).catch(() => undefined);
    return adapter && this.missingFor(baseReferenceOf(adapter, id), 'base');
  }

  private headFolderOf(reference: string): string | undefined {
    if (isBuiltinHead(reference)) return join(this.installation, reference);
    return isHeadFolder(reference) ? resolve(reference) : undefined;
  }

  /** Only a refusal leads to the substitute. An outage must not change which model judges the user's text. */
  private async orSubstitute(id: string, substitute: string, mode: Mode, signal: AbortSignal): Promise<LocatedModel> {
    let answer = mode === 'locate' ? await this.refusals.recall(id) : undefined;
    if (answer === undefined) {
      try {
        return await this.find(id, 'encoder', mode, signal);
      } catch (error) {
        if (!(error instanceof Refusal || error instanceof MissingFile)) throw explain(id, error);
        await this.refusals.remember(id, (answer = error.message));
      }
    }
    this.observer.notice({
      kind: 'substitute',
      message: `The hub refused ${id} (${answer}), so ${substitute} stands in for it. "rtd-guard models pull ${id}" asks again.`,
    });
    return this.locateDiscriminator(substitute, signal, mode);
  }

  private async find(reference: string, use: Use | undefined, mode: Mode, signal: AbortSignal): Promise<LocatedModel> {
    let base: Promise<LocatedModel> | undefined;
    const baseOf = (adapter: AdapterFiles): Promise<LocatedModel> =>
      (base ??= this.findBase(baseReferenceOf(adapter, reference), use, mode, signal));
    const onHub = isFolder(reference)
      ? undefined
      : await this.findOnHub(repositoryOf(reference), use, mode, signal, baseOf);
    const source = folderSource(onHub?.folder ?? reference);
    const files = (await selectAdapter(source)) ?? (await selectFiles(source, use));
    if (files.tokenizer.length > 0) await checkTokenizerClass(source, files.tokenizer);
    const found = onHub ?? (await modelIn(resolve(reference), files));
    return 'base' in files ? onBase(found, await baseOf(files)) : { ...found, use };
  }

  private async findBase(base: string, use: Use | undefined, mode: Mode, signal: AbortSignal): Promise<LocatedModel> {
    if (use !== undefined && use !== 'classifier') {
      throw new Problem('it is a LoRA adapter, which can only be a classifier');
    }
    try {
      if (isFolder(base) && (await selectAdapter(folderSource(base)))) throw new Problem('it is an adapter too');
      return await this.find(base, 'base', mode, signal);
    } catch (error) {
      if (error instanceof NeedsPython) {
        throw new NeedsPython(`it is a LoRA adapter for ${base}. Of that, ${error.message}`, 'peft');
      }
      throw error instanceof Problem && !(error instanceof Refusal || error instanceof Outage)
        ? new Problem(`it is a LoRA adapter for ${base}, and ${error.message}`)
        : explain(`${base}, the base of an adapter`, error);
    }
  }

  private async findOnHub(
    repository: Repository,
    use: Use | undefined,
    mode: Mode,
    signal: AbortSignal,
    onAdapter: (adapter: AdapterFiles) => Promise<unknown>,
  ): Promise<LocatedModel> {
    const cached = mode === 'locate' ? await this.hub.cached(repository, use) : undefined;
    const model = cached ?? (await this.hub.pull(repository, use, signal, onAdapter));
    if (mode === 'pull') await this.refusals.forget(repository.id);
    return ENGLISH_ONLY.test(repository.id) ? { ...model, languages: ['en'] } : model;
  }
}

/** PEFT writes a path as it was typed, so it is tried from the adapter's folder and from the one above. */
function baseReferenceOf({ base }: AdapterFiles, adapter: string): string {
  const nearby = isFolder(adapter) ? [resolve(adapter, base), resolve(adapter, '..', base)] : [];
  return nearby.find((path) => path !== resolve(adapter) && isFolder(path)) ?? base;
}

/** Its name is the adapter's, and changes with either. */
function onBase(adapter: LocatedModel, base: LocatedModel): LocatedModel {
  const hashOf = (...parts: string[]): string => createHash('sha256').update(parts.join()).digest('hex');
  const digest = adapter.digest ?? base.digest;
  return {
    ...base,
    name: `${adapter.name}+${hashOf(base.name).slice(0, 8)}`,
    digest: digest && hashOf(adapter.digest ?? adapter.name, base.digest ?? base.name).slice(0, 16),
    adapter: adapter.folder,
    isImmutable: false,
  };
}

const ENGLISH_ONLY = new RegExp(known.englishOnly);

/** The digest is of the contents, so a head keeps its name when it is copied. */
async function readHead(folder: string): Promise<HeadManifest & { digest: string }> {
  const manifest = await readManifest(folder);
  const weights = join(folder, HEAD_FILES.weights);
  if (!existsSync(weights)) throw new Problem(`it has no ${HEAD_FILES.weights}`);
  const hash = createHash('sha256')
    .update(await readFile(weights))
    .update(manifest.layers.join());
  const encoder = resolvedReference(manifest.encoder, folder);
  return { ...manifest, encoder, digest: hash.digest('hex').slice(0, 12) };
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function repositoryOf(reference: string): Repository {
  if (existsSync(reference)) {
    if (/\.(joblib|pkl|pickle)$/i.test(reference)) throw new NeedsPython('it is a pickle', 'scikit-learn');
    if (/\.ftz$/i.test(reference)) throw new NeedsPython('it is a fastText model', 'fasttext');
    throw new Problem('it is a file. Name the folder that holds config.json and the weights');
  }
  const repository = parseRepository(reference);
  if (!repository) throw new Problem('it is neither a folder nor a hub id such as org/name');
  return repository;
}

async function explained<T>(reference: string, find: () => Promise<T>, use?: Use): Promise<T> {
  try {
    return await find();
  } catch (error) {
    if (!(error instanceof NeedsPython) || use !== 'classifier') throw explain(reference, error);
    const lines = PYTHON_RECIPES[error.library].source(existsSync(reference) ? resolve(reference) : reference);
    throw new ProblemWithCode(
      `Cannot use the model ${reference}: ${error.message}. Your own Python can run it. Save these lines as victim.py and set the "victim" option to python:victim.py:predict, or let "Connect a Classifier" in the editor do both.`,
      lines,
    );
  }
}

function explain(reference: string, error: unknown): unknown {
  if (error instanceof Refusal) {
    return new Problem(`Cannot get the model ${reference}: ${error.message}. ${error.advice}`);
  }
  if (error instanceof Outage) {
    return new Problem(
      `Cannot download the model ${reference}: ${error.message}. Try again when online, or use "rtd-guard models pull" ahead of working offline.`,
    );
  }
  return error instanceof Problem ? new Problem(`Cannot use the model ${reference}: ${error.message}.`) : error;
}

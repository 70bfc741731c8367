import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import known from '../../models/known.json';
import { Problem } from '../core/failure';
import { isRemote } from '../core/hosts';
import type { Observer } from '../core/observer';
import { Outage, Refusal } from './hub/client';
import type { Hub } from './hub/hub';
import { Refusals } from './hub/refusals';
import { parseRepository, type Repository } from './hub/repository';
import { folderSource, type LocatedModel, selectFiles } from './model-files';

/** Turns what the user wrote (a folder, a hub id or `auto`) into a model on disk. */
export class ModelLibrary {
  readonly refusals: Refusals;

  constructor(
    readonly hub: Hub,
    private readonly observer: Observer,
  ) {
    this.refusals = new Refusals(hub.settings.cache);
  }

  /** Downloads only what is not in the cache. */
  async locate(reference: string, signal: AbortSignal): Promise<LocatedModel> {
    return explained(reference, () => this.find(reference, signal));
  }

  /** Asks the hub even if the model is in the cache, or was refused before. */
  async pull(reference: string, signal: AbortSignal): Promise<LocatedModel> {
    if (reference === 'auto') return this.orMaskedLm(known.discriminator, signal, 'pull');
    return explained(reference, () => this.refresh(reference, signal));
  }

  async locateDiscriminator(reference: string, signal: AbortSignal): Promise<LocatedModel> {
    return reference === 'auto'
      ? this.orMaskedLm(known.discriminator, signal, 'locate')
      : this.locate(reference, signal);
  }

  /** The generator that was trained beside an ELECTRA discriminator, or a masked LM where there is none to be had. */
  async locateGeneratorFor(discriminator: LocatedModel, signal: AbortSignal): Promise<LocatedModel> {
    const size = /^google\/electra-(\w+)-discriminator@/.exec(discriminator.name)?.[1];
    return size
      ? this.orMaskedLm(`google/electra-${size}-generator`, signal, 'locate')
      : this.locate(known.maskedLm, signal);
  }

  async needsNoDownload(reference: string): Promise<boolean> {
    const repository = parseRepository(reference);
    return (
      isRemote(reference) ||
      isFolder(reference) ||
      (repository !== undefined && (await this.hub.cached(repository)) !== undefined)
    );
  }

  /** Only a refusal leads to the stand-in. An outage must not change which model judges the user's text. */
  private async orMaskedLm(id: string, signal: AbortSignal, mode: 'locate' | 'pull'): Promise<LocatedModel> {
    let answer = mode === 'locate' ? await this.refusals.recall(id) : undefined;
    if (answer === undefined) {
      try {
        return await (mode === 'locate' ? this.find(id, signal) : this.refresh(id, signal));
      } catch (error) {
        if (!(error instanceof Refusal)) throw explain(id, error);
        await this.refusals.remember(id, (answer = error.message));
      }
    }
    this.observer.notice({
      kind: 'substitute',
      message: `The hub refused ${id} (${answer}), so ${known.maskedLm} stands in for it. "rtd-guard models pull" asks again.`,
    });
    return this[mode](known.maskedLm, signal);
  }

  private async find(reference: string, signal: AbortSignal): Promise<LocatedModel> {
    if (isFolder(reference)) return locateFolder(resolve(reference));
    const repository = repositoryOf(reference);
    return (await this.hub.cached(repository)) ?? this.hub.pull(repository, signal);
  }

  private async refresh(reference: string, signal: AbortSignal): Promise<LocatedModel> {
    if (isFolder(reference)) return locateFolder(resolve(reference));
    const repository = repositoryOf(reference);
    const model = await this.hub.pull(repository, signal);
    await this.refusals.forget(repository.id);
    return model;
  }
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function repositoryOf(reference: string): Repository {
  if (existsSync(reference)) throw new Problem('it is a file. Name the folder that holds config.json and the weights');
  const repository = parseRepository(reference);
  if (!repository) throw new Problem('it is neither a folder nor a hub id such as org/name');
  return repository;
}

/** The fingerprint changes when the model is retrained in place, so that its old results are not served. */
async function locateFolder(folder: string): Promise<LocatedModel> {
  const { tokenizer, weights } = await selectFiles(folderSource(folder));
  const fingerprint = createHash('sha256');
  for (const name of ['config.json', ...tokenizer, ...weights]) {
    const { size, mtimeMs, ctimeMs } = statSync(join(folder, name));
    fingerprint.update(`${name} ${size} ${mtimeMs} ${ctimeMs}\n`);
  }
  return { name: `${folder}@${fingerprint.digest('hex').slice(0, 12)}`, folder, isImmutable: false };
}

async function explained(reference: string, find: () => Promise<LocatedModel>): Promise<LocatedModel> {
  try {
    return await find();
  } catch (error) {
    throw explain(reference, error);
  }
}

function explain(reference: string, error: unknown): unknown {
  if (error instanceof Refusal) {
    return new Problem(
      `Cannot get the model ${reference}: ${error.message}, and there is no such folder. Check the name, and set HF_TOKEN if the model is private or gated.`,
    );
  }
  if (error instanceof Outage) {
    return new Problem(
      `Cannot download the model ${reference}: ${error.message}. Try again when online, or use "rtd-guard models pull" ahead of working offline.`,
    );
  }
  return error instanceof Problem ? new Problem(`Cannot use the model ${reference}: ${error.message}.`) : error;
}

import { declared, Problem } from '../../core/failure';
import type { Observer } from '../../core/observer';
import { ADAPTER_CONFIG, type AdapterFiles, selectAdapter } from '../files/adapter';
import { type FileSource, folderSource } from '../files/file-source';
import { type LocatedModel, type ModelFiles, selectFiles, type Use } from '../files/model-files';
import { MODULES_FILE, weightsOf } from '../files/sentence-recipe';
import { checkTokenizerClass } from '../files/tokenizer-files';
import { cachedIds, CachedRepository } from './cache';
import { HubClient, type RemoteFile } from './client';
import { download, hasHash } from './download';
import { Outage, Refusal } from './errors';
import type { Repository } from './repository';
import type { HubSettings } from './settings';

export class Hub {
  private readonly client: HubClient;

  constructor(
    readonly settings: HubSettings,
    private readonly observer: Observer,
  ) {
    this.client = new HubClient(settings, observer);
  }

  cachedIds(): Promise<string[]> {
    return cachedIds(this.settings.cache);
  }

  /** The model, if all that it needs is in the cache. This never touches the network. */
  async cached(repository: Repository, use?: Use): Promise<LocatedModel | undefined> {
    const cache = new CachedRepository(this.settings.cache, repository);
    const commit = await cache.commit();
    if (commit === undefined) return undefined;
    // Another program may have fetched the weights alone.
    if (use === 'embedder' && !cache.knowsOf(commit, MODULES_FILE)) return undefined;
    try {
      const source = folderSource(cache.snapshot(commit));
      if (!(await selectAdapter(source))) await selectFiles(source, use);
    } catch (error) {
      if (error instanceof Problem) return undefined;
      throw error;
    }
    return { name: `${repository.id}@${commit}`, folder: cache.snapshot(commit), isImmutable: true };
  }

  /**
   * Fetches the revision's newest commit. Files that are already in the cache are verified, and kept if intact. A model
   * that cannot serve is refused before any large file is fetched.
   * @param onAdapter is awaited before an adapter's weights, so that its base can refuse it.
   */
  async pull(
    repository: Repository,
    use: Use | undefined,
    signal: AbortSignal,
    onAdapter?: (adapter: AdapterFiles) => Promise<unknown>,
  ): Promise<LocatedModel> {
    if (this.settings.offline) throw new Outage('HF_HUB_OFFLINE forbids downloading it');
    const commit = await this.commitOf(repository, signal);
    const cache = new CachedRepository(this.settings.cache, repository);
    await cache.create();
    const source = this.sourceOf({ id: repository.id, revision: commit }, cache, signal);
    const files = (await selectAdapter(source)) ?? (await selectFiles(source, use));
    if (files.tokenizer.length > 0) await checkTokenizerClass(source, files.tokenizer);
    if ('base' in files) await onAdapter?.(files);
    else if (use === 'classifier') checkLooksLikeClassifier(files.config, repository.id);
    // The weights come last, so a snapshot that has them is complete.
    for (const name of [
      ...('base' in files ? files.settings : weightsOf(files.recipe)),
      ...files.tokenizer,
      ...files.weights,
    ]) {
      await source.fetch(name);
    }
    await cache.setCommit(commit);
    return { name: `${repository.id}@${commit}`, folder: cache.snapshot(commit), isImmutable: true };
  }

  private async commitOf(repository: Repository, signal: AbortSignal): Promise<string> {
    const describe = (name: string): Promise<RemoteFile> => this.client.describe(repository, name, signal);
    return ((await unlessMissing(describe('config.json'))) ?? (await describe(ADAPTER_CONFIG))).commit;
  }

  private sourceOf(pinned: Repository, cache: CachedRepository, signal: AbortSignal): FileSource {
    const [found, fetched] = [new Map<string, RemoteFile>(), new Map<string, string>()];
    return {
      has: async (name) => {
        const file = await unlessMissing(this.client.describe(pinned, name, signal));
        if (file) found.set(name, { ...file, commit: pinned.revision });
        else await cache.markAbsent(pinned.revision, name);
        return file !== undefined;
      },
      fetch: async (name) => {
        const path =
          fetched.get(name) ?? (await this.download(pinned.id, name, declared(found.get(name)), cache, signal));
        fetched.set(name, path);
        return path;
      },
    };
  }

  private async download(
    model: string,
    name: string,
    file: RemoteFile,
    cache: CachedRepository,
    signal: AbortSignal,
  ): Promise<string> {
    if (!hasHash(file)) {
      this.observer.notice({
        kind: 'warning',
        message: `The hub gives no hash for ${name} of ${model}, so only its size is verified.`,
      });
    }
    const progress = { model, file: name, received: 0, total: file.size, ended: false };
    const onProgress = (received: number): void => {
      progress.received = received;
      this.observer.download({ ...progress });
    };
    try {
      return await download({ client: this.client, file, name, cache, signal, onProgress });
    } finally {
      if (progress.received > 0) this.observer.download({ ...progress, ended: true });
    }
  }
}

function unlessMissing(file: Promise<RemoteFile>): Promise<RemoteFile | undefined> {
  return file.catch((error: unknown) => {
    if (error instanceof Refusal && error.isForMissingFile) return undefined;
    throw error;
  });
}

/** Only the weights can settle it, and a model that is on disk is judged by those. */
function checkLooksLikeClassifier({ architectures, id2label }: ModelFiles['config'], id: string): void {
  const [name = ''] = architectures ?? [];
  const isForOtherTask = /For(TokenClassification|MultipleChoice|QuestionAnswering)$/.test(name);
  if (isForOtherTask || (!id2label && /(ForMaskedLM|ForPreTraining|Model)$/.test(name))) {
    throw new Problem(
      `its config.json calls it a ${name}, which has no classification head for whole texts. Name a model that was fine-tuned to classify. If this one was, "rtd-guard models pull ${id}" downloads it even so`,
    );
  }
}

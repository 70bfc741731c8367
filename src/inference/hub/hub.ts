import { Problem } from '../../core/failure';
import type { Observer } from '../../core/observer';
import { type FileSource, folderSource, type LocatedModel, MissingFile, selectFiles } from '../model-files';
import { cachedIds, CachedRepository } from './cache';
import { HubClient, Outage, Refusal, type RemoteFile } from './client';
import { download, hasHash } from './download';
import type { Repository } from './repository';
import type { HubSettings } from './settings';

export class Hub {
  private readonly client: HubClient;

  constructor(
    readonly settings: HubSettings,
    private readonly observer: Observer,
  ) {
    this.client = new HubClient(settings);
  }

  cachedIds(): Promise<string[]> {
    return cachedIds(this.settings.cache);
  }

  /** The model, if all that it needs is in the cache. This never touches the network. */
  async cached(repository: Repository): Promise<LocatedModel | undefined> {
    const cache = new CachedRepository(this.settings.cache, repository);
    const commit = await cache.commit();
    if (commit === undefined) return undefined;
    try {
      await selectFiles(folderSource(cache.snapshot(commit)));
    } catch (error) {
      if (error instanceof Problem) return undefined;
      throw error;
    }
    return { name: `${repository.id}@${commit}`, folder: cache.snapshot(commit), isImmutable: true };
  }

  /** Fetches the revision's newest commit. Files that are already in the cache are verified, and kept if intact. */
  async pull(repository: Repository, signal: AbortSignal): Promise<LocatedModel> {
    if (this.settings.offline) throw new Outage('HF_HUB_OFFLINE forbids downloading it');
    const commit = (await this.client.describe(repository, 'config.json', signal))?.commit;
    if (commit === undefined) throw new Refusal(`${new URL(this.settings.endpoint).host} answered 404`);

    const cache = new CachedRepository(this.settings.cache, repository);
    const source = this.sourceOf({ id: repository.id, revision: commit }, cache, signal);
    const files = await selectFiles(source).catch((error: unknown) => {
      throw error instanceof MissingFile ? new Refusal(error.message) : error;
    });
    // The weights come last, so a snapshot that has them is complete.
    for (const name of [...files.tokenizer, ...files.weights]) await source.fetch(name);
    await cache.setCommit(commit);
    return { name: `${repository.id}@${commit}`, folder: cache.snapshot(commit), isImmutable: true };
  }

  private sourceOf(pinned: Repository, cache: CachedRepository, signal: AbortSignal): FileSource {
    const found = new Map<string, RemoteFile>();
    return {
      has: async (name) => {
        const file = await this.client.describe(pinned, name, signal);
        if (file) found.set(name, file);
        else await cache.markAbsent(pinned.revision, name);
        return file !== undefined;
      },
      fetch: async (name) => {
        const file = found.get(name);
        if (!file) throw new Error(`${name} was fetched without having been found.`);
        await this.download(pinned.id, name, file, cache.blob(file.etag), signal);
        return cache.link(pinned.revision, name, file.etag);
      },
    };
  }

  private async download(
    model: string,
    name: string,
    file: RemoteFile,
    blob: string,
    signal: AbortSignal,
  ): Promise<void> {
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
      await download({ client: this.client, file, name, blob, signal, onProgress });
    } finally {
      if (progress.received > 0) this.observer.download({ ...progress, ended: true });
    }
  }
}

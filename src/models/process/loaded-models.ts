import { LRUCache } from 'lru-cache';
import { messageOf, Problem } from '../../core/failure';
import { filesWithAdapter } from '../files/adapter';
import { folderSource } from '../files/file-source';
import { type ModelFiles, selectFiles } from '../files/model-files';
import type { ModelSpec } from '../requests';

/** Loads the models of one kind as requests name them, and keeps the most recent. */
export class LoadedModels<T extends { release(): Promise<unknown> }> {
  /** Three, since a screen and a filler may work beside the discriminator. */
  private readonly loaded = new LRUCache<string, T>({ max: 3, dispose: (model) => void model.release() });

  constructor(private readonly load: (model: ModelSpec, files: ModelFiles) => Promise<T>) {}

  async get(spec: ModelSpec): Promise<T> {
    const key = JSON.stringify(spec);
    try {
      const model = this.loaded.get(key) ?? (await this.load(spec, await filesOf(spec)));
      this.loaded.set(key, model);
      return model;
    } catch (error) {
      throw new Problem(`Cannot load the model ${spec.name}: ${messageOf(error).replace(/\.$/, '')}.`);
    }
  }

  ifLoaded(spec: ModelSpec): T | undefined {
    return this.loaded.peek(JSON.stringify(spec));
  }

  unload(spec: ModelSpec): void {
    this.loaded.delete(JSON.stringify(spec));
  }
}

async function filesOf({ folder, use, adapter }: ModelSpec): Promise<ModelFiles> {
  const files = await selectFiles(folderSource(folder), use);
  return adapter === undefined ? files : filesWithAdapter(files, adapter);
}

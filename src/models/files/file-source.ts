import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '../../core/failure';
import type { PythonLibrary } from '../../core/python/recipes';

/** A model's files, in a folder or on a hub. */
export interface FileSource {
  has(name: string): Promise<boolean>;
  /** The file's path on disk, once it is there. */
  fetch(name: string): Promise<string>;
}

export const CHECKPOINTS = [
  'model.safetensors',
  'model.safetensors.index.json',
  'pytorch_model.bin',
  'pytorch_model.bin.index.json',
];

export class MissingFile extends Problem {}

/** We cannot run the model, though its own library could. */
export class NeedsPython extends Problem {
  constructor(
    cause: string,
    readonly library: PythonLibrary = 'transformers',
  ) {
    super(cause);
  }
}

export function folderSource(folder: string): FileSource {
  return {
    has: (name) => Promise.resolve(existsSync(join(folder, name))),
    fetch: (name) => Promise.resolve(join(folder, name)),
  };
}

export async function present(source: FileSource, names: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (const name of names) if (await source.has(name)) found.push(name);
  return found;
}

export async function firstPresent(source: FileSource, names: readonly string[]): Promise<string | undefined> {
  for (const name of names) if (await source.has(name)) return name;
  return undefined;
}

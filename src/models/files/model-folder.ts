/** A model in a folder of the user's, which may be retrained in place, copied or cloned. */
import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { LocatedModel, ModelFiles } from './model-files';
import { MEAN, type Recipe, weightsOf } from './sentence-recipe';

/** By name, so that weights are read again only after they have been written to. */
const digests = new LRUCache<string, string>({ max: 100 });

/** Its name changes whenever a file is written to, so that old results are not served. Its digest goes by content alone. */
export async function modelIn(
  folder: string,
  {
    tokenizer,
    weights: own,
    recipe = MEAN,
    settings = ['config.json', ...recipe.settings],
  }: Pick<ModelFiles, 'tokenizer' | 'weights'> & { recipe?: Recipe; settings?: readonly string[] },
): Promise<LocatedModel> {
  const texts = [...settings, ...tokenizer];
  const weights = [...own, ...weightsOf(recipe)];
  const fingerprint = createHash('sha256');
  for (const name of [...texts, ...weights]) {
    const { size, mtimeMs, ctimeMs } = statSync(join(folder, name));
    fingerprint.update(`${name} ${size} ${mtimeMs} ${ctimeMs}\n`);
  }
  const name = `${folder}@${fingerprint.digest('hex').slice(0, 12)}`;
  const digest = digests.get(name) ?? (await digestOf(folder, texts, weights));
  digests.set(name, digest);
  return { name, digest, folder, isImmutable: false };
}

async function digestOf(folder: string, texts: readonly string[], weights: readonly string[]): Promise<string> {
  const hash = createHash('sha256');
  // Git on Windows changes the line ends of what it clones.
  for (const name of texts) hash.update((await readFile(join(folder, name), 'utf8')).replaceAll('\r\n', '\n'));
  for (const name of weights) {
    for await (const chunk of createReadStream(join(folder, name), { highWaterMark: 2 ** 20 })) {
      hash.update(chunk as Buffer);
    }
  }
  return hash.digest('hex').slice(0, 16);
}

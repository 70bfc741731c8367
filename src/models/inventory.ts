/** What is on disk and what is still to be downloaded. Nothing here touches the network. */
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import known from '../../models/known.json';
import type { ModelLibrary } from './model-library';

export interface InventoryItem {
  readonly id: string;
  readonly role: string | undefined;
  /** The hub's answer, if it refused the model. */
  readonly refusal: string | undefined;
  readonly onDisk: { readonly name: string; readonly bytes: number } | undefined;
}

/** The models that we know, and then any other in the cache that we could load. */
export async function takeInventory({ hub, refusals }: ModelLibrary): Promise<InventoryItem[]> {
  const items: InventoryItem[] = [];
  for (const id of new Set([...known.models.map((model) => model.id), ...(await hub.cachedIds())])) {
    const model = await hub.cached({ id, revision: 'main' });
    const role = knownModel(id)?.role;
    const onDisk = model && { name: model.name, bytes: await sizeOfFolder(model.folder) };
    if (role ?? onDisk) items.push({ id, role, refusal: await refusals.recall(id), onDisk });
  }
  return items;
}

/** The size of what a first scan would download, in words. Undefined if that is nothing. */
export async function describeDownload(
  library: ModelLibrary,
  references: readonly string[],
): Promise<string | undefined> {
  const needed = new Set(await Promise.all(references.map((name) => library.missingFor(name))));
  const missing = [...needed].filter((id) => id !== undefined);
  if (missing.length === 0) return undefined;

  const sizeOf = (ids: readonly string[]): number => ids.reduce((sum, id) => sum + (knownModel(id)?.megabytes ?? 0), 0);
  const parts = missing.filter((id) => !knownModel(id)).map((id) => `${id}, of unknown size`);
  if (sizeOf(missing) > 0) {
    const mayBeRefused = references.includes('auto') && missing.includes(known.discriminator);
    const withStandIn = sizeOf(missing.map((id) => (id === known.discriminator ? known.encoder : id)));
    parts.unshift(
      `about ${sizeOf(missing)} MB of models${mayBeRefused ? ` (${withStandIn} MB if your hub refuses ELECTRA)` : ''}`,
    );
  }
  return parts.join(' and ');
}

function knownModel(id: string): (typeof known.models)[number] | undefined {
  return known.models.find((model) => model.id === id);
}

async function sizeOfFolder(folder: string): Promise<number> {
  const files = await Promise.all((await readdir(folder, { recursive: true })).map((name) => stat(join(folder, name))));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
}

import { isRemote } from '../core/hosts';
import { megabytes } from '../core/phrases';
import { modelsNeededBy } from '../detectors/index';
import { type InventoryItem, takeInventory } from '../inference/inventory';
import { NO_CACHE } from '../store/result-cache';
import { type Context, NEVER, optionsFor, withEngine } from './context';
import type { SharedFlags } from './flags';
import { printTable } from './terminal';

export async function listModels(context: Context): Promise<void> {
  await withEngine(context, {}, NO_CACHE, async ({ library }) => {
    const items = await takeInventory(library);
    printTable([['MODEL', 'ROLE', 'STATE'], ...items.map((item) => [item.id, item.role ?? '', stateOf(item)])]);
    context.terminal.notice({ kind: 'info', message: `Models are kept in ${library.hub.settings.cache}.` });
  });
}

/** Without an id, this pulls whatever a scan with the same options would need. */
export async function pullModels(id: string | undefined, flags: SharedFlags, context: Context): Promise<void> {
  const options = optionsFor(undefined, flags, context);
  await withEngine(context, flags, NO_CACHE, async (engine) => {
    const needed = Object.values(modelsNeededBy(options)).filter((reference) => !isRemote(reference));
    for (const reference of id === undefined ? needed : [id]) {
      const { name } = await engine.library.pull(reference, NEVER);
      context.terminal.clear();
      printTable([[name]]);
    }
    // Which filler is needed shows only once the discriminator is loaded.
    if (id === undefined && options.intervention === 'fill') await engine.checkerFor(options, NEVER);
  });
}

function stateOf({ onDisk, refusal }: InventoryItem): string {
  if (refusal !== undefined) return `refused (${refusal})`;
  return onDisk ? `on disk, ${megabytes(onDisk.bytes)}, commit ${onDisk.name.slice(-40, -33)}` : 'not downloaded';
}

/** `check`, `fetch-cuda` and `models`. */
import { join } from 'node:path';
import type { Command } from 'commander';
import { Problem } from '../../core/failure';
import { megabytes } from '../../core/wording/phrases';
import { fetchCudaLibraries, NUGET_FEED } from '../../models/devices/cuda-libraries';
import { CUDA_NEEDS } from '../../models/devices/platform';
import { type InventoryItem, takeInventory } from '../../models/inventory';
import { checkModels } from '../../operations/check';
import { pullModels } from '../../operations/pull-models';
import { findInputs } from '../../operations/scan';
import { addSharedFlags, optionsInFlags, saveFlag, type SharedFlags } from '../flags';
import { Shell } from '../shell';

export function addModelCommands(program: Command, shell: Shell): void {
  const { terminal } = shell;
  addSharedFlags(program.command('check'))
    .description('Load the models, try them, and say what works and how fast.')
    .argument('[file]', 'a dataset, whose labels the classifier is compared with')
    .addOption(saveFlag())
    .action(async (file: string | undefined, flags: SharedFlags & { save?: boolean }) => {
      const [dataset] = (await findInputs(file === undefined ? [] : [file], {}, shell.seeking(flags))).inputs;
      const lines = await shell.run(undefined, flags, (context) => checkModels(dataset, context));
      terminal.table([...lines, ...(flags.save ? shell.save(optionsInFlags(flags), file) : [])]);
    });

  program
    .command('fetch-cuda')
    .description('Download the libraries that --device cuda needs.')
    .option('--feed <url>', 'The NuGet feed to take them from.', NUGET_FEED)
    .action(({ feed }: { feed: string }) => fetchCuda(feed, shell));

  const models = program.command('models').description('Manage the models on disk.');
  models
    .command('list')
    .description('Show which models are on disk.')
    .action(() =>
      shell.run(undefined, {}, async ({ engine: { library } }) => {
        const items = await takeInventory(library);
        terminal.table([['MODEL', 'ROLE', 'STATE'], ...items.map((item) => [item.id, item.role ?? '', stateOf(item)])]);
        terminal.notice({ kind: 'info', message: `Models are kept in ${library.hub.settings.cache}.` });
      }),
    );
  addSharedFlags(models.command('pull'))
    .description('Download, verify and update a model, or all that a scan needs.')
    .argument('[id]', 'a hub id')
    .action((id: string | undefined, flags: SharedFlags) =>
      shell.run(undefined, flags, async (context) => {
        for await (const name of pullModels(id, context)) terminal.table([[name]]);
      }),
    );
}

async function fetchCuda(feed: string, { terminal, installation }: Shell): Promise<void> {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new Problem('ONNX Runtime for Node has CUDA only on Linux x64. Here, set the device to auto.');
  }
  const folder = join(installation, 'node_modules/onnxruntime-node/bin/napi-v6/linux/x64');
  await fetchCudaLibraries(feed, folder, terminal);
  terminal.table([
    [`The CUDA provider is in ${folder}. It needs ${CUDA_NEEDS}. Try it with "rtd-guard check --device cuda".`],
  ]);
}

function stateOf({ onDisk, refusal }: InventoryItem): string {
  if (refusal !== undefined) return `refused (${refusal})`;
  return onDisk ? `on disk, ${megabytes(onDisk.bytes)}, commit ${onDisk.name.slice(-40, -33)}` : 'not downloaded';
}

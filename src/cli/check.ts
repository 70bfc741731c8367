import { dirname } from 'node:path';
import { resolveOptions } from '../core/options';
import { discover } from '../scan/discovery';
import { selfTest } from '../scan/self-test';
import { Configurations } from '../store/configuration';
import { NO_CACHE } from '../store/result-cache';
import { type Context, NEVER, withEngine } from './context';
import { optionsInFlags, type SharedFlags } from './flags';
import { printTable } from './table';

export async function check(file: string | undefined, flags: SharedFlags, context: Context): Promise<void> {
  const [dataset] = (await discover(file === undefined ? [] : [file], NEVER)).inputs;
  const configuration = new Configurations(context.terminal).above(dirname(dataset?.file ?? '.'));
  const options = resolveOptions(configuration.options, optionsInFlags(flags));
  await withEngine(context, flags, NO_CACHE, async (engine) => {
    const lines = await selfTest(await engine.checkerFor(options, NEVER), options, dataset, NEVER);
    context.terminal.clear();
    printTable(lines);
  });
}

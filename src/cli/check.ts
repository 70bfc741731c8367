import { discover } from '../scan/discovery';
import { selfTest } from '../scan/self-test';
import { NO_CACHE } from '../store/result-cache';
import { type Context, keep, NEVER, optionsFor, withEngine } from './context';
import { optionsInFlags, type SharedFlags } from './flags';
import { printTable } from './terminal';

export interface CheckFlags extends SharedFlags {
  readonly save?: boolean;
}

export async function check(file: string | undefined, flags: CheckFlags, context: Context): Promise<void> {
  const [dataset] = (await discover(file === undefined ? [] : [file], NEVER)).inputs;
  const options = optionsFor(dataset?.file, flags, context);
  await withEngine(context, flags, NO_CACHE, async (engine) => {
    const lines = await selfTest(await engine.checkerFor(options, NEVER), options, dataset, NEVER);
    context.terminal.clear();
    printTable([...lines, ...(flags.save ? keep(optionsInFlags(flags), file, context) : [])]);
  });
}

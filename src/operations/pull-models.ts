import { mayNeedFiller, modelsNeededBy } from '../checks/detectors';
import { isOutside } from '../core/python/reference';
import type { Context } from './context';

/** Downloads, verifies and updates one model, or all that a scan would need. Gives the name of each as it arrives. */
export async function* pullModels(
  id: string | undefined,
  { engine, optionsFor, signal }: Context,
): AsyncGenerator<string> {
  const options = optionsFor(undefined);
  const needed = Object.values(modelsNeededBy(options)).filter((reference) => !isOutside(reference));
  for (const reference of id === undefined ? needed : [id]) yield (await engine.library.pull(reference, signal)).name;
  if (id === undefined && mayNeedFiller(options)) await engine.checkerFor(options, signal);
}

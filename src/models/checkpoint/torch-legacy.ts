import { z } from 'zod';
import { Problem } from '../../core/failure';
import { PickleReader } from './pickle';
import { type Extent, indexStateDict, StateDictResolver } from './state-dict';
import { readBytes, type TensorIndex } from './tensor';

/** The pickles of a large model take about 100 kB. */
const PICKLES_LIMIT = 16e6;
const MAGIC_NUMBER = Number(0x1950a86a20f9469cfc6cn);

/** PyTorch before 1.6: five pickles, and then each storage as a count of elements and its bytes. */
export function indexTorchLegacy(file: string, fileSize: number): TensorIndex {
  const resolver = new StateDictResolver();
  const pickles = new PickleReader(readBytes(file, 0, Math.min(fileSize, PICKLES_LIMIT)), resolver);
  if (pickles.next() !== MAGIC_NUMBER) throw new Problem('it is a pickle, but not a PyTorch checkpoint');
  const [, system, state, keys] = [pickles.next(), pickles.next(), pickles.next(), pickles.next()];
  if (system instanceof Map && system.get('little_endian') === false) throw new Problem('it is big-endian');

  const extents = new Map<string, Extent>();
  let position = pickles.position;
  for (const key of z.array(z.string()).parse(keys)) {
    const elementSize = resolver.elementSizes.get(key);
    if (elementSize === undefined) throw new Problem(`it lists the storage ${key}, which no tensor uses`);
    const extent = {
      start: position + 8,
      length: Number(readBytes(file, position, 8).readBigUInt64LE()) * elementSize,
    };
    position = extent.start + extent.length;
    if (position > fileSize) throw new Problem('the file is cut short');
    extents.set(key, extent);
  }
  return indexStateDict(file, state, extents);
}

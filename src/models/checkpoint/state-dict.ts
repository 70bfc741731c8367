/** What the pickle in a PyTorch checkpoint may build, in both of the formats. */
import { z } from 'zod';
import { Problem } from '../../core/failure';
import { Callable, type PickleResolver } from './pickle';
import type { TensorIndex } from './tensor';

class StorageType {
  constructor(
    readonly dtype: string,
    readonly elementSize: number,
  ) {}
}

class TensorView {
  constructor(
    readonly storage: Storage,
    readonly offset: number,
    readonly shape: number[],
    readonly strides: number[],
  ) {}
}

interface Storage {
  readonly type: StorageType;
  readonly key: string;
}

/** Where a storage's bytes lie in the file. */
export interface Extent {
  readonly start: number;
  readonly length: number;
}

const size = z.int().min(0);
const storageType = z.instanceof(StorageType);
/** ("storage", type, key, device, count), and in the legacy format a view, which has been None since PyTorch 0.4. */
const storageId = z.tuple([z.literal('storage'), storageType, z.string(), z.string(), size, z.null().optional()]);
const tensorArguments = z.tuple(
  [z.object({ type: storageType, key: z.string() }), size, z.array(size), z.array(size)],
  z.unknown(),
);

const rebuildTensor = new Callable((args) => {
  const parsed = tensorArguments.safeParse(args);
  if (!parsed.success || parsed.data[2].length !== parsed.data[3].length) {
    throw new Problem('it describes a tensor wrongly');
  }
  const [storage, offset, shape, strides] = parsed.data;
  return new TensorView(storage, offset, shape, strides);
});

const ALLOWED_GLOBALS = new Map<string, unknown>([
  ['collections.OrderedDict', new Callable(() => new Map())],
  ['torch._utils._rebuild_tensor_v2', rebuildTensor],
  ['torch._utils._rebuild_parameter', new Callable(([tensor]) => tensor)],
  ['torch.DoubleStorage', new StorageType('F64', 8)],
  ['torch.FloatStorage', new StorageType('F32', 4)],
  ['torch.HalfStorage', new StorageType('F16', 2)],
  ['torch.BFloat16Storage', new StorageType('BF16', 2)],
  ['torch.LongStorage', new StorageType('I64', 8)],
  ['torch.IntStorage', new StorageType('I32', 4)],
  ['torch.ShortStorage', new StorageType('I16', 2)],
  ['torch.CharStorage', new StorageType('I8', 1)],
  ['torch.ByteStorage', new StorageType('U8', 1)],
  ['torch.BoolStorage', new StorageType('BOOL', 1)],
]);

export class StateDictResolver implements PickleResolver {
  /** Of each storage that the pickle has named. */
  readonly elementSizes = new Map<string, number>();

  global(name: string): unknown {
    if (ALLOWED_GLOBALS.has(name)) return ALLOWED_GLOBALS.get(name);
    throw new Problem(`its pickle asks to run ${name}, which was refused: only plain weights are read`);
  }

  persistent(id: unknown): Storage {
    const parsed = storageId.safeParse(id);
    if (!parsed.success) throw new Problem('it describes a storage wrongly');
    const [, type, key] = parsed.data;
    this.elementSizes.set(key, type.elementSize);
    return { type, key };
  }
}

export function indexStateDict(file: string, state: unknown, extents: ReadonlyMap<string, Extent>): TensorIndex {
  if (!(state instanceof Map)) throw new Problem('it does not hold a state dict');
  const index: TensorIndex = new Map();
  for (const [name, tensor] of state as Map<unknown, unknown>) {
    if (typeof name !== 'string' || !(tensor instanceof TensorView)) continue;
    const { storage, offset, shape, strides } = tensor;
    const extent = extents.get(storage.key);
    if (!extent) throw new Problem(`the data of the tensor ${name} is missing`);
    const skipped = offset * storage.type.elementSize;
    index.set(name, {
      file,
      dtype: storage.type.dtype,
      shape,
      strides,
      byteOffset: extent.start + skipped,
      byteLimit: extent.length - skipped,
    });
  }
  return index;
}

import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf, Problem } from '../../core/failure';
import { refusePointer } from '../../core/pointers';
import { indexSafetensors } from './safetensors';
import { checkReadable, readBytes, type StoredTensor, type TensorIndex } from './tensor';
import { indexTorchLegacy } from './torch-legacy';
import { indexTorchZip } from './torch-zip';

/** A model's tensors by name, whichever format and however many files they were published in. */
export class Checkpoint {
  private constructor(private readonly tensors: TensorIndex) {}

  static async open(files: readonly string[]): Promise<Checkpoint> {
    const tensors: TensorIndex = new Map();
    for (const file of files) {
      try {
        for (const [name, tensor] of await indexFile(file)) tensors.set(modernName(name), tensor);
      } catch (error) {
        const cause = error instanceof Problem ? error.message : `it is damaged (${messageOf(error)})`;
        throw new Problem(`${basename(file)} cannot be read: ${cause}`);
      }
    }
    return new Checkpoint(tensors);
  }

  /** An encoder that was saved without a head lacks the prefix of the `expected` name, such as "bert.", on all its tensors. */
  prefixedAs(expected: string): Checkpoint {
    const prefix = expected.slice(0, expected.indexOf('.') + 1);
    if (!this.has(expected.slice(prefix.length))) return this;
    return this.renamed((name) => prefix + name);
  }

  /** The other's tensors take the places of those with their names. */
  with(other: Checkpoint): Checkpoint {
    return new Checkpoint(new Map([...this.tensors, ...other.tensors]));
  }

  /**
   * Merges in the low-rank adapters among the other's tensors, which are named as PEFT names them.
   * @param scaleOf by the name and the rank of an adapted layer.
   */
  adaptedBy(adapters: Checkpoint, scaleOf: (layer: string, rank: number) => number = () => 1): Checkpoint {
    const tensors = new Map(this.tensors);
    for (const layer of adapters.names().flatMap((name) => /^(.*)\.lora_A\.weight$/.exec(name)?.[1] ?? [])) {
      const matrix = this.find(`${layer}.weight`);
      const [[rows = 0, columns = 0], [rank = 0]] = [matrix.shape, adapters.shapeOf(`${layer}.lora_A.weight`)];
      const down = adapters.tensor(`${layer}.lora_A.weight`, [rank, columns]);
      const up = adapters.tensor(`${layer}.lora_B.weight`, [rows, rank]);
      tensors.set(`${layer}.weight`, { ...matrix, update: { up, down, scale: scaleOf(layer, rank) } });
    }
    return new Checkpoint(tensors);
  }

  renamed(nameFor: (name: string) => string): Checkpoint {
    return new Checkpoint(new Map([...this.tensors].map(([name, tensor]) => [nameFor(name), tensor])));
  }

  /** Those whose names start with the prefix, without it. */
  under(prefix: string): Checkpoint {
    const within = [...this.tensors].filter(([name]) => name.startsWith(prefix));
    return new Checkpoint(new Map(within.map(([name, tensor]) => [name.slice(prefix.length), tensor])));
  }

  names(): string[] {
    return [...this.tensors.keys()];
  }

  all(): StoredTensor[] {
    return [...this.tensors.values()];
  }

  has(name: string): boolean {
    return this.tensors.has(name);
  }

  shapeOf(name: string): readonly number[] {
    return this.find(name).shape;
  }

  tensor(name: string, shape: readonly number[]): StoredTensor {
    const tensor = this.find(name);
    if (tensor.shape.join() !== shape.join()) {
      throw new Problem(
        `the tensor ${name} has the shape [${tensor.shape.join(', ')}], but config.json calls for [${shape.join(', ')}]`,
      );
    }
    checkReadable(name, tensor);
    return tensor;
  }

  private find(name: string): StoredTensor {
    const tensor = this.tensors.get(name);
    if (!tensor) throw new Problem(`the checkpoint lacks the tensor ${name}`);
    return tensor;
  }
}

async function indexFile(file: string): Promise<TensorIndex> {
  const { size } = statSync(file);
  const start = readBytes(file, 0, Math.min(size, 32)).toString('latin1');
  refusePointer(start);
  if (file.endsWith('.safetensors')) return indexSafetensors(file, size);
  if (start.startsWith('PK\x03\x04')) return indexTorchZip(file);
  if (start.startsWith('\x80')) return indexTorchLegacy(file, size);
  throw new Problem('it is damaged, or not a PyTorch checkpoint');
}

function modernName(name: string): string {
  return name.replace(/\.gamma$/, '.weight').replace(/\.beta$/, '.bias');
}

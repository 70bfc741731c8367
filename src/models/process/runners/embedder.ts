import { andThen, type Attempt, mapSuccess } from '../../../core/failure';
import type { Sides } from '../../../core/query';
import type { ModelFiles } from '../../files/model-files';
import { featuresTask } from '../../graph/fitted-head';
import type { ModelSpec, VictimFacts } from '../../requests';
import type { Tokenizer } from '../tokenizer';
import { Transformer } from '../transformer';
import { ExportedModel, type ModelOutput } from './exported-model';

export interface LoadedEmbedder {
  readonly facts: VictimFacts;
  /** Absent from a graph that someone else exported. */
  readonly tokenizer?: Tokenizer;
  embed(texts: readonly Sides[]): Promise<Attempt<Float32Array>[]>;
  release(): Promise<unknown>;
}

export async function loadEmbedder(model: ModelSpec, files: ModelFiles): Promise<LoadedEmbedder> {
  if (files.kind === 'onnx-export') {
    const exported = await ExportedModel.load(model, files, 'embedding');
    return {
      facts: exported.facts,
      embed: async (texts) => (await exported.run(texts)).map((output) => mapSuccess(output, pooled)),
      release: () => exported.release(),
    };
  }
  const transformer = await Transformer.load(model, files, ({ architecture }) => featuresTask([architecture.depth]));
  const { tokenizer, architecture } = transformer;
  return {
    facts: { maskToken: tokenizer.special('mask')?.text, unknownToken: tokenizer.special('unk')?.text },
    tokenizer,
    async embed(texts) {
      const outputs = await andThen(await tokenizer.encode(texts), (batch) =>
        transformer.run(batch.map((sequence) => ({ asked: [...sequence.ids.keys()], ...sequence }))),
      );
      return outputs.map((output) =>
        mapSuccess(output, ({ scores }) => pooled({ values: scores, width: architecture.hidden })),
      );
    },
    release: () => transformer.release(),
  };
}

/** The mean of the tokens' states, at unit length, as sentence-transformers pools them. */
function pooled({ values, width }: ModelOutput): Float32Array {
  const sums = new Float32Array(width);
  for (let index = 0; index < values.length; index++) {
    sums[index % width] = (sums[index % width] ?? 0) + (values[index] ?? 0);
  }
  const length = Math.hypot(...sums) || 1;
  return sums.map((sum) => sum / length);
}

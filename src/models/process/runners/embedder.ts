import { andThen, type Attempt, itemAt, mapSuccess, succeeded } from '../../../core/failure';
import type { Sides } from '../../../core/query';
import type { ModelFiles } from '../../files/model-files';
import { featuresTask } from '../../graph/fitted-head';
import type { ModelSpec, VictimFacts } from '../../requests';
import { oncePerList } from '../tokenizer';
import { Transformer } from '../transformer';
import { ExportedModel, type ModelOutput } from './exported-model';
import { poolerFor } from './pooling';

export interface LoadedEmbedder {
  readonly facts: VictimFacts;
  /** Tokenizes texts before their turn. */
  prepare(texts: readonly Sides[]): unknown;
  embed(texts: readonly Sides[]): Promise<Attempt<Float32Array>[]>;
  release(): Promise<unknown>;
}

/** It gives a state for each token. */
interface Reader extends Pick<LoadedEmbedder, 'facts' | 'release'> {
  /** Absent from a graph that someone else exported. */
  readonly prepare?: LoadedEmbedder['prepare'];
  run(texts: readonly Sides[]): Promise<Attempt<ModelOutput>[]>;
}

export async function loadEmbedder(model: ModelSpec, files: ModelFiles): Promise<LoadedEmbedder> {
  const reader: Reader =
    files.kind === 'onnx-export' ? await ExportedModel.load(model, files, 'embedding') : await readerOf(model, files);
  const { prompt = '', poolsPrompt, isLowerCase } = files.recipe;
  const cased = (text: string): string => (isLowerCase ? text.toLowerCase() : text);
  const prompted = oncePerList((texts: readonly Sides[]) =>
    texts.map(([first, second]): Sides =>
      second === undefined ? [cased(prompt + first)] : [cased(prompt + first), cased(second)],
    ),
  );
  const skipped = prompt === '' || poolsPrompt ? 0 : await lengthOf(cased(prompt), reader);
  const pool = await poolerFor(files.recipe, model.folder, skipped);
  return {
    facts: reader.facts,
    prepare: (texts) => reader.prepare?.(prompted(texts)),
    embed: async (texts) => (await reader.run(prompted(texts))).map((output) => mapSuccess(output, pool)),
    release: () => reader.release(),
  };
}

async function readerOf(model: ModelSpec, files: ModelFiles): Promise<Reader> {
  const transformer = await Transformer.load(model, files, ({ architecture }) => featuresTask([architecture.depth]));
  const { tokenizer, architecture } = transformer;
  return {
    facts: { maskToken: tokenizer.special('mask')?.text, unknownToken: tokenizer.special('unk')?.text },
    prepare: tokenizer.encode,
    async run(texts) {
      const outputs = await andThen(await tokenizer.encode(texts), (batch) =>
        transformer.run(batch.map((sequence) => ({ asked: [...sequence.ids.keys()], ...sequence }))),
      );
      return outputs.map((output) =>
        mapSuccess(output, ({ scores }) => ({ values: scores, width: architecture.hidden })),
      );
    },
    release: () => transformer.release(),
  };
}

/** In tokens, with the one that opens a text and without the one that ends it. */
async function lengthOf(prompt: string, reader: Reader): Promise<number> {
  const { values, width } = succeeded(itemAt(await reader.run([[prompt]]), 0));
  return values.length / width - 1;
}

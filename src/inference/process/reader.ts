import { sum } from 'd3-array';
import { andThen, type Attempt, mapSuccess } from '../../core/failure';
import { type Gpt2, gpt2Of, nextTokenHead } from '../graph/gpt2';
import type { ModelFiles } from '../model-files';
import type { ModelSpec } from '../operations';
import { openCheckpoint } from '../stored-encoder';
import type { Sequence } from './packing';
import { overflowOf } from './tokenizer';
import { Transformer } from './transformer';

/** A language model that reads from left to right. */
export class Reader {
  private constructor(
    private readonly transformer: Transformer,
    private readonly architecture: Gpt2,
  ) {}

  static async load(model: ModelSpec, files: ModelFiles): Promise<Reader> {
    const architecture = gpt2Of(files.config);
    const checkpoint = await openCheckpoint(model.folder, files);
    return new Reader(await Transformer.build(model, files, { architecture, checkpoint }, nextTokenHead), architecture);
  }

  async surprise(texts: readonly string[]): Promise<Attempt<{ nats: number }>[]> {
    const { startToken, positions } = this.architecture;
    const sequences = (await this.transformer.tokenizer.encode(texts.map((text) => [text]))).map((attempt) =>
      mapSuccess(attempt, ({ ids }): Attempt<Sequence> => {
        if (ids.length === 0) return { reason: 'the text holds nothing that the language model can read' };
        return overflowOf(ids.length + 1, positions) ?? { ids: [startToken, ...ids], asked: [...ids.keys()] };
      }),
    );
    const outputs = await andThen(sequences, (batch) => this.transformer.run(batch));
    return outputs.map((output) => mapSuccess(output, ({ scores }) => ({ nats: sum(scores) / scores.length })));
  }

  release(): Promise<void> {
    return this.transformer.release();
  }
}

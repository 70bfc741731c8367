import { sum } from 'd3-array';
import { andThen, type Attempt, declared, mapSuccess } from '../../../core/failure';
import { publishedTask } from '../../graph/tasks';
import type { ModelFiles } from '../../model-files';
import type { ModelSpec } from '../../operations';
import { requireHead } from '../../stored-model';
import type { Sequence } from '../packing';
import { overflowOf } from '../tokenizer';
import { Transformer } from '../transformer';

/** A language model that reads from left to right. */
export class CausalLm {
  private constructor(private readonly transformer: Transformer) {}

  static async load(model: ModelSpec, files: ModelFiles): Promise<CausalLm> {
    const transformer = await Transformer.load(model, files, (stored) =>
      publishedTask('next-token', requireHead(stored, 'next-token')),
    );
    return new CausalLm(transformer);
  }

  async surprise(texts: readonly string[]): Promise<Attempt<{ nats: number }>[]> {
    const { startToken, positions } = this.transformer.architecture;
    const sequences = (await this.transformer.tokenizer.encode(texts.map((text) => [text]))).map((attempt) =>
      mapSuccess(attempt, ({ ids }): Attempt<Sequence> => {
        if (ids.length === 0) return { reason: 'the text holds nothing that the language model can read' };
        return overflowOf(ids.length + 1, positions) ?? { ids: [declared(startToken), ...ids], asked: [...ids.keys()] };
      }),
    );
    const outputs = await andThen(sequences, (batch) => this.transformer.run(batch));
    return outputs.map((output) => mapSuccess(output, ({ scores }) => ({ nats: sum(scores) / scores.length })));
  }

  release(): Promise<void> {
    return this.transformer.release();
  }
}

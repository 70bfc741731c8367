import { sum } from 'd3-array';
import { andThen, type Attempt, declared, mapSuccess } from '../../../core/failure';
import type { Sequence } from '../packing';
import { overflowOf } from '../tokenizer';
import type { Transformer } from '../transformer';

/** How unexpected each text is to a language model that reads from left to right. */
export async function surprise(
  transformer: Transformer,
  texts: readonly string[],
): Promise<Attempt<{ nats: number }>[]> {
  const { startToken, positions } = transformer.architecture;
  const sequences = (await transformer.tokenizer.encode(texts.map((text) => [text]))).map((attempt) =>
    mapSuccess(attempt, ({ ids }): Attempt<Sequence> => {
      if (ids.length === 0) return { reason: 'the text holds nothing that the language model can read' };
      return overflowOf(ids.length + 1, positions) ?? { ids: [declared(startToken), ...ids], asked: [...ids.keys()] };
    }),
  );
  const outputs = await andThen(sequences, (batch) => transformer.run(batch));
  return outputs.map((output) => mapSuccess(output, ({ scores }) => ({ nats: sum(scores) / scores.length })));
}

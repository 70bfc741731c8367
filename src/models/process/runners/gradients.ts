/** Runs the graphs of `graph/gradients.ts`, one text at a time. */
import { type Attempt, isFailure, itemAt, mapSuccess } from '../../../core/failure';
import type { Query } from '../../../core/query';
import type { SalientPiece, Weight } from '../../../core/scoring/models';
import { mergeOverlaps } from '../../../core/span';
import { elementCount, readFloats } from '../../checkpoint/tensor';
import { inLastLayer } from '../../graph/gradients';
import type { Transformer } from '../transformer';

export async function saliencies(transformer: Transformer, query: Query): Promise<Attempt<SalientPiece[]>> {
  const located = await transformer.tokenizer.locate(query);
  if (isFailure(located)) return located;
  const outputs = await transformer.run([{ ...located, asked: [0] }]);
  return mapSuccess(itemAt(outputs, 0), ({ scores }) =>
    mergeOverlaps(
      located.pieces.map(({ start, end, index }) => ({ start, end, saliency: itemAt(scores, index) })),
      (a, b) => ({ ...a, saliency: Math.max(a.saliency, b.saliency) }),
    ),
  );
}

export async function certaintyGradients(transformer: Transformer, queries: readonly Query[]): Promise<Weight[]> {
  const { checkpoint, architecture } = transformer.stored;
  const weights = inLastLayer(architecture, transformer.weights).map((name) => {
    const shape = checkpoint.shapeOf(name);
    return {
      name,
      shape,
      values: readFloats(checkpoint.tensor(name, shape)),
      gradient: new Float32Array(elementCount(shape)),
    };
  });
  for (const query of queries) {
    const located = await transformer.tokenizer.locate(query);
    const output = isFailure(located) ? located : itemAt(await transformer.run([{ ...located, asked: [0] }]), 0);
    if (isFailure(output)) continue;
    let next = 0;
    for (const { gradient } of weights) {
      for (let index = 0; index < gradient.length; index++) {
        gradient[index] = (gradient[index] ?? 0) + (output.scores[next++] ?? 0);
      }
    }
  }
  return weights;
}

import { type Attempt, isFailure, itemAt, mapSuccess } from '../../../core/failure';
import type { SalientPiece, Weight } from '../../../core/models';
import type { Query } from '../../../core/query';
import { mergeOverlaps } from '../../../core/span';
import { elementCount, readFloats } from '../../checkpoint/tensor';
import { certaintyTask, inLastLayer, saliencyTask } from '../../graph/gradients';
import type { ModelFiles } from '../../model-files';
import type { ModelSpec } from '../../operations';
import { requireHead } from '../../stored-model';
import { Transformer } from '../transformer';

const TASKS = { saliency: saliencyTask, certainty: certaintyTask };

/** A classifier with one of its backward passes. It runs on the CPU, one text at a time. */
export class Differentiator {
  private constructor(private readonly transformer: Transformer) {}

  static async load(model: ModelSpec, files: ModelFiles, task: keyof typeof TASKS): Promise<Differentiator> {
    const transformer = await Transformer.load({ ...model, device: 'cpu', precision: 'float32' }, files, (stored) => {
      const head = requireHead(stored, 'classification');
      const [classes] = stored.checkpoint.shapeOf(head.tensor);
      return TASKS[task](head, classes === 1 || files.config.problem_type === 'multi_label_classification');
    });
    return new Differentiator(transformer);
  }

  async saliencies(query: Query): Promise<Attempt<SalientPiece[]>> {
    const located = await this.transformer.tokenizer.locate(query);
    if (isFailure(located)) return located;
    const outputs = await this.transformer.run([{ ...located, asked: [0] }]);
    return mapSuccess(itemAt(outputs, 0), ({ scores }) =>
      mergeOverlaps(
        located.pieces.map(({ start, end, index }) => ({ start, end, saliency: itemAt(scores, index) })),
        (a, b) => ({ ...a, saliency: Math.max(a.saliency, b.saliency) }),
      ),
    );
  }

  async certaintyGradients(queries: readonly Query[]): Promise<Weight[]> {
    const { checkpoint, architecture } = this.transformer.stored;
    const weights = inLastLayer(architecture, this.transformer.weights).map((name) => {
      const shape = checkpoint.shapeOf(name);
      return {
        name,
        shape,
        values: readFloats(checkpoint.tensor(name, shape)),
        gradient: new Float32Array(elementCount(shape)),
      };
    });
    for (const query of queries) {
      const located = await this.transformer.tokenizer.locate(query);
      const output = isFailure(located) ? located : itemAt(await this.transformer.run([{ ...located, asked: [0] }]), 0);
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

  release(): Promise<void> {
    return this.transformer.release();
  }
}

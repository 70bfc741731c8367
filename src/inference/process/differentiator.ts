import { type Attempt, isFailure, itemAt, mapSuccess } from '../../core/failure';
import type { SalientPiece, Weight } from '../../core/models';
import type { Query } from '../../core/query';
import { mergeOverlaps } from '../../core/span';
import { elementCount, readFloats } from '../checkpoint/tensor';
import { certaintyHead, lastLayerWeights, saliencyHead } from '../graph/gradients';
import { classCount } from '../graph/heads';
import type { ModelFiles } from '../model-files';
import type { ModelSpec } from '../operations';
import { openEncoder, type StoredEncoder } from '../stored-encoder';
import { Transformer } from './transformer';

const HEADS = { saliency: saliencyHead, certainty: certaintyHead };

/** A classifier with one of its backward passes. It runs on the CPU, one text at a time. */
export class Differentiator {
  private constructor(
    private readonly transformer: Transformer,
    private readonly encoder: StoredEncoder,
  ) {}

  static async load(model: ModelSpec, files: ModelFiles, head: keyof typeof HEADS): Promise<Differentiator> {
    const encoder = await openEncoder(model.folder, files, model.tuned);
    const isIndependent =
      files.config.problem_type === 'multi_label_classification' ||
      classCount(encoder.checkpoint, encoder.architecture) === 1;
    const onCpu = { ...model, device: 'cpu', precision: 'float32' } as const;
    return new Differentiator(await Transformer.build(onCpu, files, encoder, HEADS[head](isIndependent)), encoder);
  }

  async saliencies(query: Query): Promise<Attempt<SalientPiece[]>> {
    const located = await this.transformer.tokenizer.locate(query);
    if (isFailure(located)) return located;
    const outputs = await this.transformer.run([{ ...located, asked: located.pieces.map(({ index }) => index) }]);
    return mapSuccess(itemAt(outputs, 0), ({ scores }) =>
      mergeOverlaps(
        located.pieces.map(({ start, end }, row) => ({ start, end, saliency: itemAt(scores, row) })),
        (a, b) => ({ ...a, saliency: Math.max(a.saliency, b.saliency) }),
      ),
    );
  }

  async certaintyGradients(queries: readonly Query[]): Promise<Weight[]> {
    const { checkpoint, architecture } = this.encoder;
    const weights = lastLayerWeights(architecture).map((name) => {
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

import { andThen, type Attempt, mapSuccess } from '../../core/failure';
import type { Features } from '../../core/models';
import type { Prediction } from '../../core/prediction';
import type { Sides } from '../../core/query';
import type { ModelConfig } from '../model-config';
import type { ModelFiles } from '../model-files';
import type { ModelSpec, VictimFacts } from '../operations';
import { checkClassifiesTexts, type Classifier, predictionFrom } from './classifier';
import { publishedHead, Transformer } from './transformer';

/** A classifier of one of the families whose graph we build. */
export class CheckpointClassifier implements Classifier {
  readonly facts: VictimFacts;

  private constructor(
    private readonly transformer: Transformer,
    private readonly config: ModelConfig,
  ) {
    const { tokenizer } = transformer;
    this.facts = { maskToken: tokenizer.special('mask')?.text, unknownToken: tokenizer.special('unk')?.text };
  }

  static async load(model: ModelSpec, files: ModelFiles): Promise<Classifier> {
    checkClassifiesTexts(files.config);
    return new CheckpointClassifier(
      await Transformer.load(model, files, publishedHead('classification')),
      files.config,
    );
  }

  async predict(texts: readonly Sides[]): Promise<Attempt<Prediction>[]> {
    return (await this.features(texts)).map((attempt) => mapSuccess(attempt, ({ answer }) => answer));
  }

  async features(texts: readonly Sides[]): Promise<Attempt<Features>[]> {
    const { hidden } = this.transformer.architecture;
    const tokenized = await this.transformer.tokenizer.encode(texts);
    const outputs = await andThen(tokenized, (batch) =>
      this.transformer.run(batch.map((sequence) => ({ ...sequence, asked: [0] }))),
    );
    return outputs.map((output) =>
      mapSuccess(output, ({ scores }) => ({
        answer: predictionFrom([...scores.subarray(hidden)], this.config),
        features: scores.slice(0, hidden),
      })),
    );
  }

  release(): Promise<void> {
    return this.transformer.release();
  }
}

import { posix } from 'node:path';
import type { PreTrainedModel, PreTrainedTokenizer, Tensor } from '@huggingface/transformers';
import { type Attempt, itemAt, Problem } from '../../core/failure';
import type { Prediction } from '../../core/models';
import type { ModelConfig } from '../model-config';
import type { ModelFiles } from '../model-files';
import type { ModelSpec, VictimFacts } from '../operations';
import { checkClassifiesTexts, type Classifier, predictionFrom } from './classifier';
import { loadNative, sessionOptions } from './runtime';
import { overflowOf } from './tokenizer';
import { NOT_A_NUMBER } from './transformer';

/** Any other classifier, run from its ONNX export by transformers.js. */
export class ExportedClassifier implements Classifier {
  readonly facts: VictimFacts;
  private readonly limit: number;

  private constructor(
    private readonly model: PreTrainedModel,
    private readonly tokenizer: PreTrainedTokenizer,
    private readonly config: ModelConfig,
  ) {
    const { mask_token, unk_token, model_max_length } = tokenizer as {
      mask_token?: string | null;
      unk_token?: string | null;
      model_max_length?: number;
    };
    this.facts = { maskToken: mask_token ?? undefined, unknownToken: unk_token ?? undefined };
    const positions = Math.max(config.max_position_embeddings ?? config.n_positions ?? 0, 0) || 512;
    // Two are held back, because RoBERTa and its relatives never use their first two positions.
    this.limit = Math.min(model_max_length ?? Infinity, positions - (positions % 8 === 2 ? 2 : 0));
  }

  static async load(spec: ModelSpec, files: ModelFiles): Promise<Classifier> {
    checkClassifiesTexts(files.config);
    if (spec.precision !== 'float32') throw new Problem('an ONNX export runs only in float32');
    if (!files.tokenizer.includes('tokenizer.json')) {
      throw new Problem('an ONNX export needs a tokenizer.json beside it');
    }
    const { AutoModelForSequenceClassification, AutoTokenizer, env } = await loadNative(
      'transformers.js',
      () => import('@huggingface/transformers'),
    );
    env.allowRemoteModels = false;
    env.useFSCache = false;
    const model = await AutoModelForSequenceClassification.from_pretrained(spec.folder, {
      subfolder: posix.dirname(itemAt(files.weights, 0)),
      dtype: 'fp32',
      session_options: sessionOptions(spec),
    });
    const classifier = new ExportedClassifier(model, await AutoTokenizer.from_pretrained(spec.folder), files.config);
    await classifier.predict(['Is this a classifier?']);
    return classifier;
  }

  /** One text at a time. How an unknown graph treats padding is unknown, and a score must not depend on its batch. */
  async predict(texts: readonly string[]): Promise<Attempt<Prediction>[]> {
    const predictions: Attempt<Prediction>[] = [];
    for (const text of texts) {
      const inputs = this.tokenizer(text, { truncation: false });
      predictions.push(overflowOf(inputs.input_ids.size, this.limit) ?? (await this.classify(inputs)));
    }
    return predictions;
  }

  release(): Promise<unknown> {
    return this.model.dispose();
  }

  private async classify(inputs: object): Promise<Attempt<Prediction>> {
    const { logits } = (await this.model(inputs)) as { logits?: Tensor };
    if (logits?.dims.length !== 2) throw new Problem('its ONNX export has no classification head');
    const values = Array.from(logits.data as Float32Array);
    return values.every(Number.isFinite) ? predictionFrom(values, this.config) : NOT_A_NUMBER;
  }
}

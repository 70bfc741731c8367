import { posix } from 'node:path';
import type { PreTrainedModel, PreTrainedTokenizer, Tensor } from '@huggingface/transformers';
import { type Attempt, itemAt, Problem } from '../../../core/failure';
import type { Sides } from '../../../core/query';
import type { ModelFiles } from '../../files/model-files';
import type { ModelSpec, VictimFacts } from '../../requests';
import { loadNative, sessionOptions } from '../runtime';
import { overflowOf } from '../tokenizer';
import { NOT_A_NUMBER } from '../transformer';

/** What is wanted of an export: the class that loads it, its output, and how many axes that has. */
const TASKS = {
  classification: {
    loader: 'AutoModelForSequenceClassification',
    output: 'logits',
    axes: 2,
    lacks: 'classification head',
  },
  embedding: { loader: 'AutoModel', output: 'last_hidden_state', axes: 3, lacks: 'hidden states' },
} as const;

type Task = (typeof TASKS)[keyof typeof TASKS];

/** Row-major, with one row for a classifier, and otherwise one for each token. */
export interface ModelOutput {
  readonly values: Float32Array;
  readonly width: number;
}

/** A graph that someone else exported to ONNX, run by transformers.js. */
export class ExportedModel {
  readonly facts: VictimFacts;
  private readonly limit: number;

  private constructor(
    private readonly model: PreTrainedModel,
    private readonly tokenizer: PreTrainedTokenizer,
    private readonly task: Task,
    { config }: ModelFiles,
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

  static async load(spec: ModelSpec, files: ModelFiles, task: keyof typeof TASKS): Promise<ExportedModel> {
    // Under int8 it runs as it was exported, so that the other models still gain.
    if (spec.precision === 'float16') throw new Problem('an ONNX export runs only in float32');
    const library = await loadNative('transformers.js', () => import('@huggingface/transformers'));
    library.env.allowRemoteModels = false;
    library.env.useFSCache = false;
    const model = await library[TASKS[task].loader].from_pretrained(spec.folder, {
      subfolder: posix.dirname(itemAt(files.weights, 0)),
      dtype: 'fp32',
      session_options: sessionOptions(spec),
    });
    const loaded = new ExportedModel(
      model,
      await library.AutoTokenizer.from_pretrained(spec.folder),
      TASKS[task],
      files,
    );
    await loaded.run([['Does this model do what is wanted?']]);
    return loaded;
  }

  /** One text at a time. How an unknown graph treats padding is unknown, and a score must not depend on its batch. */
  async run(texts: readonly Sides[]): Promise<Attempt<ModelOutput>[]> {
    const outputs: Attempt<ModelOutput>[] = [];
    for (const [text, text_pair] of texts) {
      const inputs = this.tokenizer(text, { text_pair, truncation: false });
      outputs.push(overflowOf(inputs.input_ids.size, this.limit) ?? (await this.runOnce(inputs)));
    }
    return outputs;
  }

  release(): Promise<unknown> {
    return this.model.dispose();
  }

  private async runOnce(inputs: object): Promise<Attempt<ModelOutput>> {
    const { output, axes, lacks } = this.task;
    const tensor = ((await this.model(inputs)) as Partial<Record<string, Tensor>>)[output];
    if (tensor?.dims.length !== axes) throw new Problem(`its ONNX export has no ${lacks}`);
    const values = tensor.data as Float32Array;
    return values.every(Number.isFinite) ? { values, width: itemAt(tensor.dims, axes - 1) } : NOT_A_NUMBER;
  }
}

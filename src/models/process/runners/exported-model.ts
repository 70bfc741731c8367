import type * as Transformers from '@huggingface/transformers';
import type { PreTrainedModel, PreTrainedTokenizer, Tensor } from '@huggingface/transformers';
import { posix } from 'node:path';
import { andThen, type Attempt, declared, isFailure, itemAt, Problem } from '../../../core/failure';
import type { Sides } from '../../../core/query';
import type { ModelFiles } from '../../files/model-files';
import type { ModelSpec, VictimFacts } from '../../requests';
import { limitsOn, RunPlanner } from '../run-planner';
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

type Library = typeof Transformers;

/** By the name of an input, a number for each token. */
type Encoding = Readonly<Record<string, readonly number[]>> & { readonly input_ids: readonly number[] };

const ONE_AT_A_TIME = new RunPlanner({ cells: 0, asked: 0 });
const PROBES: readonly Sides[] = [['good'], ['It was not a bad film.'], ['The film was a joy, and the cast was good.']];
const ROUNDING = 1e-4;

/** Row-major, with one row for a classifier, and otherwise one for each token. */
export interface ModelOutput {
  readonly values: Float32Array;
  readonly width: number;
}

/** A graph that someone else exported to ONNX, run by transformers.js. */
export class ExportedModel {
  readonly facts: VictimFacts;
  private readonly limit: number;
  private planner = ONE_AT_A_TIME;

  private constructor(
    private readonly library: Library,
    private readonly model: PreTrainedModel,
    private readonly tokenizer: PreTrainedTokenizer,
    private readonly task: Task,
    { config, recipe }: ModelFiles,
  ) {
    const { mask_token, unk_token, model_max_length } = tokenizer as {
      mask_token?: string | null;
      unk_token?: string | null;
      model_max_length?: number;
    };
    this.facts = { maskToken: mask_token ?? undefined, unknownToken: unk_token ?? undefined };
    const positions = Math.max(config.max_position_embeddings ?? config.n_positions ?? 0, 0) || 512;
    // Two are held back, because RoBERTa and its relatives never use their first two positions.
    this.limit = Math.min(recipe.mostTokens ?? model_max_length ?? Infinity, positions - (positions % 8 === 2 ? 2 : 0));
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
      library,
      model,
      await library.AutoTokenizer.from_pretrained(spec.folder),
      TASKS[task],
      files,
    );
    await loaded.tryBatches(new RunPlanner({ cells: limitsOn(spec).cells, asked: Infinity }));
    return loaded;
  }

  async run(texts: readonly Sides[]): Promise<Attempt<ModelOutput>[]> {
    const encodings = texts.map(([text, text_pair]) => {
      const encoding = this.tokenizer(text, { text_pair, truncation: false, return_tensor: false }) as Encoding;
      return overflowOf(encoding.input_ids.length, this.limit) ?? { encoding };
    });
    return andThen(encodings, async (batch) => {
      const outputs: Attempt<ModelOutput>[] = [];
      const sequences = batch.map(({ encoding }) => ({ ids: encoding.input_ids, asked: [0] }));
      await this.planner.runAll(sequences, async (indices, width) => {
        const run = await this.runOnce(
          indices.map((index) => itemAt(batch, index).encoding),
          width,
        );
        for (const [place, output] of run.entries()) outputs[itemAt(indices, place)] = output;
      });
      return outputs;
    });
  }

  release(): Promise<unknown> {
    return this.model.dispose();
  }

  /**
   * A score must not depend on its batch. An export may take only one text, ignore its mask, or quantise a whole batch by
   * one scale, so it gets batches only if they give what its texts give alone.
   */
  private async tryBatches(planner: RunPlanner): Promise<void> {
    const answers = async (): Promise<number[]> =>
      (await this.run(PROBES)).flatMap((output) => (isFailure(output) ? [NaN] : [...output.values]));
    const alone = await answers();
    this.planner = planner;
    const together = await answers().catch((): number[] => []);
    if (!alone.every((value, index) => Math.abs(value - (together[index] ?? NaN)) < ROUNDING)) {
      this.planner = ONE_AT_A_TIME;
    }
  }

  private async runOnce(encodings: readonly Encoding[], width: number): Promise<Attempt<ModelOutput>[]> {
    const { output, axes, lacks } = this.task;
    const inputs = Object.keys(itemAt(encodings, 0)).map((name) => {
      const padding = name === 'input_ids' ? (this.tokenizer.pad_token_id as number | undefined) : 0;
      const grid = new BigInt64Array(encodings.length * width).fill(BigInt(padding ?? 0));
      for (const [row, encoding] of encodings.entries()) grid.set(declared(encoding[name]).map(BigInt), row * width);
      return [name, new this.library.Tensor('int64', grid, [encodings.length, width])];
    });
    const tensor = ((await this.model(Object.fromEntries(inputs))) as Partial<Record<string, Tensor>>)[output];
    if (tensor?.dims.length !== axes) throw new Problem(`its ONNX export has no ${lacks}`);
    const [all, columns] = [tensor.data as Float32Array, itemAt(tensor.dims, axes - 1)];
    return encodings.map(({ input_ids: { length } }, row) => {
      const start = (row * all.length) / encodings.length;
      const values = all.subarray(start, start + columns * (output === 'logits' ? 1 : length));
      return values.every(Number.isFinite) ? { values, width: columns } : NOT_A_NUMBER;
    });
  }
}

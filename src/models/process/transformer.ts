import type { InferenceSession } from 'onnxruntime-node';
import { andThen, type Attempt, itemAt, mapSuccess, Problem } from '../../core/failure';
import type { ModelFiles } from '../files/model-files';
import { openModel, type StoredModel } from '../files/stored-model';
import type { Architecture } from '../graph/architecture';
import { Layers } from '../graph/layers';
import type { Task } from '../graph/tasks';
import { CopiedWeights, MappedWeights } from '../graph/weight-supply';
import type { ModelSpec, PieceValues } from '../requests';
import { pack, type Sequence } from './packing';
import { limitsOn, RunPlanner } from './run-planner';
import { loadNative, sessionOptions } from './runtime';
import { Tokenizer } from './tokenizer';
import { readTokenizerDefinition } from './tokenizer-definition';

/** The graph's outputs for one sequence, row-major, with one row for each asked token. */
export interface Outputs {
  readonly scores: Float32Array;
  readonly alternatives: readonly number[];
}

/** A language model's logits take four bytes for each asked token and each entry of its vocabulary. */
const MOST_LOGITS = 32e6;

/** A checkpoint, built into a graph and ready to run. */
export class Transformer {
  private constructor(
    readonly task: Task['name'],
    readonly tokenizer: Tokenizer,
    readonly stored: StoredModel,
    /** The names of the weights that the graph uses. */
    readonly weights: readonly string[],
    private readonly session: InferenceSession,
    private readonly planner: RunPlanner,
  ) {}

  static async load(
    model: ModelSpec,
    files: ModelFiles,
    taskFor: (stored: StoredModel) => Task | Promise<Task>,
  ): Promise<Transformer> {
    const stored = await openModel(model, files);
    const task = await taskFor(stored);
    const [{ architecture }, { checkpoint = stored.checkpoint }] = [stored, task];
    const definition = await readTokenizerDefinition(
      files.tokenizerFolder ?? model.folder,
      files.tokenizer,
      architecture.firstPosition > 0,
    );
    const tokenizer = await Tokenizer.create(
      { ...definition, maxLength: files.recipe.mostTokens ?? definition.maxLength },
      architecture.positions - architecture.firstPosition,
    );
    const supply =
      (model.isImmutable && !model.tuned ? MappedWeights.of(checkpoint) : undefined) ?? new CopiedWeights();
    const layers = new Layers(checkpoint, architecture, supply, {
      ...model,
      isDifferentiated: task.name === 'gradients',
    });
    task.build(layers, architecture);
    const runtime = await loadNative('ONNX Runtime', () => import('onnxruntime-node'));
    const session = await runtime.InferenceSession.create(layers.graph.finish(), supply.addTo(sessionOptions(model)));
    const mostAsked = ['masked-lm', 'suggestions', 'next-token'].includes(task.name)
      ? MOST_LOGITS / architecture.vocabulary
      : Infinity;
    const planner = new RunPlanner({ ...limitsOn(model), asked: mostAsked });
    return new Transformer(task.name, tokenizer, stored, [...layers.weights.keys()], session, planner);
  }

  get architecture(): Architecture {
    return this.stored.architecture;
  }

  /** The `scores` of every piece of each text. */
  async read(texts: readonly string[]): Promise<Attempt<PieceValues>[]> {
    return andThen(await this.tokenizer.tokenize(texts), async (batch) => {
      const outputs = await this.run(
        batch.map(({ ids, pieces }) => ({ ids, asked: pieces.map(({ index }) => index) })),
      );
      return batch.map(({ pieces }, text) =>
        mapSuccess(itemAt(outputs, text), ({ scores }) => ({ pieces, values: scores })),
      );
    });
  }

  async run(sequences: readonly Sequence[]): Promise<Attempt<Outputs>[]> {
    const { vocabulary } = this.architecture;
    if (sequences.some(({ ids }) => ids.some((id) => id >= vocabulary))) {
      throw new Problem(
        `The model's tokenizer has more tokens than the ${vocabulary} that its weights know. They do not belong together.`,
      );
    }
    const results: Attempt<Outputs>[] = sequences.map(() => ({ scores: new Float32Array(), alternatives: [] }));
    await this.planner.runAll(sequences, async (indices, width) => {
      const outputs = await this.runOnce(
        indices.map((index) => itemAt(sequences, index)),
        width,
      );
      for (const [place, output] of outputs.entries()) {
        results[itemAt(indices, place)] = output.scores.every(Number.isFinite) ? output : NOT_A_NUMBER;
      }
    });
    return results;
  }

  private async runOnce(sequences: readonly Sequence[], width: number): Promise<Outputs[]> {
    const { Tensor } = await import('onnxruntime-node');
    const inputs = pack(sequences, width, this.architecture);
    const feeds = Object.entries(inputs).map(
      ([name, { data, dims }]) => [name, new Tensor('int32', data, dims)] as const,
    );
    const outputs = await this.session.run(Object.fromEntries(feeds));
    const scores = (outputs.scores?.data ?? new Float32Array()) as Float32Array;
    const alternatives = Array.from((outputs.alternatives?.data ?? []) as ArrayLike<bigint>, Number);
    let done = 0;
    return sequences.map(({ asked }) => {
      const rows = [done, (done += asked.length)];
      const partOf = ({ length }: ArrayLike<number>): number[] =>
        rows.map((row) => (row * length) / inputs.asked.data.length);
      return { scores: scores.subarray(...partOf(scores)), alternatives: alternatives.slice(...partOf(alternatives)) };
    });
  }

  release(): Promise<void> {
    return this.session.release();
  }
}

export const NOT_A_NUMBER = { reason: 'the model answered NaN or infinity, so its weights may be damaged' };

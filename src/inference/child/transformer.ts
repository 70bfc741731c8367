import { join } from 'node:path';
import type { InferenceSession } from 'onnxruntime-node';
import { type Attempt, itemAt, Problem } from '../../core/failure';
import { Checkpoint } from '../checkpoint/checkpoint';
import { type Architecture, architectureOf } from '../graph/architecture';
import { buildGraph, type Head, headsIn } from '../graph/heads';
import { Layers } from '../graph/layers';
import { CopiedWeights, MappedWeights } from '../graph/weight-supply';
import type { ModelFiles } from '../model-files';
import type { ModelSpec } from '../operations';
import { pack, type Sequence } from './packing';
import { RunPlanner } from './run-planner';
import { loadNative, sessionOptions } from './runtime';
import { Tokenizer } from './tokenizer';
import { readTokenizerDefinition } from './tokenizer-definition';

/** The graph's outputs for one sequence, row-major, with one row for each asked token. */
export interface Outputs {
  readonly scores: readonly number[];
  readonly alternatives: readonly number[];
}

/** A masked LM's logits take four bytes for each asked token and each entry of its vocabulary. */
const MOST_LOGITS = 32e6;

/** A checkpoint, built into a graph and ready to run. */
export class Transformer {
  private constructor(
    readonly head: Head,
    readonly tokenizer: Tokenizer,
    private readonly architecture: Architecture,
    private readonly session: InferenceSession,
    private readonly planner: RunPlanner,
  ) {}

  /** Uses the first of the wanted heads that the checkpoint has. */
  static async load(model: ModelSpec, files: ModelFiles, wanted: readonly Head[]): Promise<Transformer> {
    const architecture = architectureOf(files.config);
    const checkpoint = await Checkpoint.open(files.weights.map((name) => join(model.folder, name))).catch(
      (error: unknown) => {
        throw error instanceof Problem
          ? new Problem(`${error.message}. Get a fresh copy ("rtd-guard models pull ID" repairs a hub model)`)
          : error;
      },
    );
    const heads = headsIn(checkpoint, architecture);
    const head = wanted.find((candidate) => heads.includes(candidate));
    if (!head) {
      throw new Problem(
        `it has no ${wanted.join(' or ')} head${heads.length > 0 ? `, only a ${heads.join(' and a ')} head` : ''}`,
      );
    }

    const definition = await readTokenizerDefinition(
      model.folder,
      files.tokenizer,
      architecture.family.positionsFollowPadding,
    );
    const tokenizer = await Tokenizer.create(definition, architecture.positions - architecture.firstPosition);
    const supply = (model.isImmutable ? MappedWeights.of(checkpoint) : undefined) ?? new CopiedWeights();
    const graph = buildGraph(new Layers(checkpoint, architecture, supply, model), head);
    const runtime = await loadNative('ONNX Runtime', () => import('onnxruntime-node'));
    const session = await runtime.InferenceSession.create(graph, supply.addTo(sessionOptions(model)));
    const mostAsked = head === 'masked-lm' ? MOST_LOGITS / architecture.vocabulary : Infinity;
    // Padding costs a CPU time, whereas a GPU is kept busy only by large runs.
    const planner = new RunPlanner(model.device === 'cpu' ? 1024 : 8192, mostAsked);
    return new Transformer(head, tokenizer, architecture, session, planner);
  }

  async run(sequences: readonly Sequence[]): Promise<Attempt<Outputs>[]> {
    const { vocabulary } = this.architecture;
    if (sequences.some(({ ids }) => ids.some((id) => id >= vocabulary))) {
      throw new Problem(
        `The model's tokenizer has more tokens than the ${vocabulary} that its weights know. They do not belong together.`,
      );
    }
    const results: Attempt<Outputs>[] = sequences.map(() => ({ scores: [], alternatives: [] }));
    await this.planner.runAll(sequences, async (indices) => {
      const outputs = await this.runOnce(indices.map((index) => itemAt(sequences, index)));
      for (const [place, output] of outputs.entries()) {
        results[itemAt(indices, place)] = output.scores.every(Number.isFinite) ? output : NOT_A_NUMBER;
      }
    });
    return results;
  }

  private async runOnce(sequences: readonly Sequence[]): Promise<Outputs[]> {
    const { Tensor } = await import('onnxruntime-node');
    const inputs = pack(sequences, this.architecture.firstPosition);
    const feeds = Object.entries(inputs).map(
      ([name, { data, dims }]) => [name, new Tensor('int32', data, dims)] as const,
    );
    const outputs = await this.session.run(Object.fromEntries(feeds));
    const numbers = (name: keyof Outputs): number[] =>
      Array.from((outputs[name]?.data ?? []) as ArrayLike<number | bigint>, Number);
    const [scores, alternatives] = [numbers('scores'), numbers('alternatives')];
    const width = scores.length / inputs.asked.data.length;
    return sequences.map(({ asked }) => ({
      scores: scores.splice(0, asked.length * width),
      alternatives: alternatives.splice(0, asked.length),
    }));
  }

  release(): Promise<void> {
    return this.session.release();
  }
}

export const NOT_A_NUMBER = { reason: 'the model answered NaN or infinity, so its weights may be damaged' };

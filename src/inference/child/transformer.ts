import { join } from 'node:path';
import type { InferenceSession } from 'onnxruntime-node';
import { type Attempt, itemAt, Problem } from '../../core/failure';
import { Checkpoint } from '../checkpoint/checkpoint';
import { type Architecture, architectureOf } from '../graph/architecture';
import { buildGraph, type Head, headsIn } from '../graph/heads';
import { CopiedWeights, MappedWeights } from '../graph/weight-supply';
import type { ModelFiles } from '../model-files';
import type { ModelSpec } from '../operations';
import { pack, planRuns, type Sequence } from './packing';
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
    if (!head)
      throw new Problem(
        `it has no ${wanted.join(' or ')} head${heads.length > 0 ? `, only a ${heads.join(' and a ')} head` : ''}`,
      );

    const definition = await readTokenizerDefinition(
      model.folder,
      files.tokenizer,
      architecture.family.positionsFollowPadding,
    );
    const tokenizer = await Tokenizer.create(definition, architecture.positions - architecture.firstPosition);
    const supply = (model.isImmutable ? MappedWeights.of(checkpoint) : undefined) ?? new CopiedWeights();
    const graph = buildGraph(checkpoint, architecture, head, supply);
    const runtime = await loadNative('ONNX Runtime', () => import('onnxruntime-node'));
    return new Transformer(
      head,
      tokenizer,
      architecture,
      await runtime.InferenceSession.create(graph, supply.addTo(sessionOptions(model))),
    );
  }

  async run(sequences: readonly Sequence[]): Promise<Attempt<Outputs>[]> {
    const { Tensor } = await import('onnxruntime-node');
    const { vocabulary, firstPosition } = this.architecture;
    if (sequences.some(({ ids }) => ids.some((id) => id >= vocabulary))) {
      throw new Problem(
        `The model's tokenizer has more tokens than the ${vocabulary} that its weights know. They do not belong together.`,
      );
    }
    const results: Attempt<Outputs>[] = sequences.map(() => ({ scores: [], alternatives: [] }));
    for (const run of planRuns(sequences, this.head === 'masked-lm' ? MOST_LOGITS / vocabulary : Infinity)) {
      const inputs = pack(
        run.map((index) => itemAt(sequences, index)),
        firstPosition,
      );
      const feeds = Object.fromEntries(
        Object.entries(inputs).map(([name, { data, dims }]) => [name, new Tensor('int32', data, dims)]),
      );
      const outputs = await this.session.run(feeds);
      const numbers = (name: keyof Outputs): number[] =>
        Array.from((outputs[name]?.data ?? []) as ArrayLike<number | bigint>, Number);
      const [scores, alternatives] = [numbers('scores'), numbers('alternatives')];
      const width = scores.length / inputs.asked.data.length;
      for (const index of run) {
        const rows = itemAt(sequences, index).asked.length;
        const result = { scores: scores.splice(0, rows * width), alternatives: alternatives.splice(0, rows) };
        results[index] = result.scores.every(Number.isFinite) ? result : NOT_A_NUMBER;
      }
    }
    return results;
  }

  release(): Promise<void> {
    return this.session.release();
  }
}

export const NOT_A_NUMBER = { reason: 'the model answered NaN or infinity, so its weights may be damaged' };

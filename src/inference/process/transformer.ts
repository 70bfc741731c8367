import type { InferenceSession } from 'onnxruntime-node';
import { andThen, type Attempt, itemAt, mapSuccess, Problem } from '../../core/failure';
import type { Checkpoint } from '../checkpoint/checkpoint';
import { type Head, headNamed, headsIn, type PublishedHead } from '../graph/heads';
import { type Dimensions, Layers } from '../graph/layers';
import { CopiedWeights, MappedWeights } from '../graph/weight-supply';
import type { ModelFiles } from '../model-files';
import type { ModelSpec, PieceValues } from '../operations';
import { openEncoder, type StoredEncoder } from '../stored-encoder';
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

export type HeadChooser = (encoder: StoredEncoder) => Head | Promise<Head>;

/** The first of the wanted heads that the checkpoint has. */
export function publishedHead(...wanted: PublishedHead[]): HeadChooser {
  const weightsOf = (head: PublishedHead): PublishedHead => (head === 'suggestions' ? 'masked-lm' : head);
  return ({ checkpoint, architecture }) => {
    const heads = headsIn(checkpoint, architecture);
    const name = wanted.find((candidate) => heads.includes(weightsOf(candidate)));
    if (name) return headNamed(name);
    const others = heads.length > 0 ? `, only a ${heads.join(' and a ')} head` : '';
    throw new Problem(`it has no ${wanted.map(weightsOf).join(' or ')} head${others}`);
  };
}

/** A language model's logits take four bytes for each asked token and each entry of its vocabulary. */
const MOST_LOGITS = 32e6;

/** A checkpoint, built into a graph and ready to run. */
export class Transformer {
  private constructor(
    readonly head: Head['name'],
    readonly tokenizer: Tokenizer,
    readonly architecture: Dimensions,
    private readonly session: InferenceSession,
    private readonly planner: RunPlanner,
  ) {}

  static async load(model: ModelSpec, files: ModelFiles, chooseHead: HeadChooser): Promise<Transformer> {
    const encoder = await openEncoder(model.folder, files, model.tuned);
    return Transformer.build(model, files, encoder, await chooseHead(encoder));
  }

  static async build<Shape extends Dimensions>(
    model: ModelSpec,
    files: ModelFiles,
    { architecture, checkpoint }: { architecture: Shape; checkpoint: Checkpoint },
    head: Head<Shape>,
  ): Promise<Transformer> {
    const definition = await readTokenizerDefinition(model.folder, files.tokenizer, architecture.firstPosition > 0);
    const tokenizer = await Tokenizer.create(definition, architecture.positions - architecture.firstPosition);
    const supply =
      (model.isImmutable && !model.tuned ? MappedWeights.of(checkpoint) : undefined) ?? new CopiedWeights();
    const layers = new Layers(checkpoint, architecture, supply, model);
    head.build(layers);
    const runtime = await loadNative('ONNX Runtime', () => import('onnxruntime-node'));
    const session = await runtime.InferenceSession.create(layers.graph.finish(), supply.addTo(sessionOptions(model)));
    const mostAsked = ['masked-lm', 'suggestions', 'next-token'].includes(head.name)
      ? MOST_LOGITS / architecture.vocabulary
      : Infinity;
    const planner = new RunPlanner({ ...limitsOn(model), asked: mostAsked });
    return new Transformer(head.name, tokenizer, architecture, session, planner);
  }

  get vocabulary(): number {
    return this.architecture.vocabulary;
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
    const { vocabulary } = this;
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

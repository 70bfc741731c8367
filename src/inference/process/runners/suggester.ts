import { andThen, type Attempt, itemAt, mapSuccess, Problem } from '../../../core/failure';
import type { TextWithSpans } from '../../../core/models';
import { overlaps } from '../../../core/span';
import { publishedTask, SUGGESTIONS } from '../../graph/tasks';
import type { ModelFiles } from '../../model-files';
import type { ModelSpec } from '../../operations';
import { requireHead } from '../../stored-model';
import type { Sequence } from '../packing';
import type { Tokenized } from '../tokenizer';
import { Transformer } from '../transformer';

/** A masked LM that proposes whole words. */
export class Suggester {
  private constructor(
    private readonly transformer: Transformer,
    private readonly maskId: number,
  ) {}

  static async load(model: ModelSpec, files: ModelFiles): Promise<Suggester> {
    const transformer = await Transformer.load(model, files, (stored) =>
      publishedTask('suggestions', requireHead(stored, 'masked-lm')),
    );
    const mask = transformer.tokenizer.special('mask');
    if (!mask) throw new Problem('it has no mask token');
    return new Suggester(transformer, mask.id);
  }

  async suggest(texts: readonly TextWithSpans[]): Promise<Attempt<string[][]>[]> {
    const tokenized = await this.transformer.tokenizer.tokenize(texts.map(({ text }) => text));
    const gapped = tokenized.map((attempt, index) =>
      mapSuccess(attempt, (text) => this.withGaps(text, itemAt(texts, index))),
    );
    const outputs = await andThen(gapped, (batch) => this.transformer.run(batch));
    return andThen(outputs, (batch) => Promise.all(batch.map(({ alternatives }) => this.wordsIn(alternatives))));
  }

  release(): Promise<void> {
    return this.transformer.release();
  }

  /** One mask takes the place of all the pieces of a span. */
  private withGaps({ ids, pieces }: Tokenized, { spans }: TextWithSpans): Attempt<Sequence> {
    const gaps = spans.map((span) => pieces.filter((piece) => overlaps(span, piece)).map(({ index }) => index));
    const firsts = gaps.flatMap((gap) => gap.slice(0, 1));
    if (new Set(firsts).size < spans.length) return { reason: 'the masked LM cannot tell the words apart' };
    const kept = [...ids.keys()].filter((index) => firsts.includes(index) || !gaps.some((gap) => gap.includes(index)));
    return {
      ids: kept.map((index) => (firsts.includes(index) ? this.maskId : itemAt(ids, index))),
      asked: firsts.map((index) => kept.indexOf(index)),
    };
  }

  private async wordsIn(ids: readonly number[]): Promise<string[][]> {
    const count = Math.min(SUGGESTIONS, this.transformer.architecture.vocabulary);
    const words = await Promise.all(ids.map((id) => this.transformer.tokenizer.wordOf(id)));
    return Array.from({ length: ids.length / count }, (_, gap) =>
      words.slice(gap * count, (gap + 1) * count).filter((word) => word !== undefined),
    );
  }
}

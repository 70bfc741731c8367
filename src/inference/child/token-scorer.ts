import { andThen, type Attempt, isFailure, itemAt, mapSuccess, Problem } from '../../core/failure';
import type { TextWithSpans, Token } from '../../core/models';
import { type Edit, overlaps, type Span } from '../../core/span';
import type { ModelFiles } from '../model-files';
import type { DiscriminatorFacts, ModelSpec } from '../operations';
import { Transformer } from './transformer';

/** An ELECTRA discriminator, or a masked LM, which can serve as a discriminator and as a filler. */
export class TokenScorer {
  readonly facts: DiscriminatorFacts;

  private constructor(private readonly transformer: Transformer) {
    this.facts = { isMaskedLm: transformer.head === 'masked-lm' };
  }

  static async load(model: ModelSpec, files: ModelFiles): Promise<TokenScorer> {
    if (files.kind !== 'checkpoint') {
      throw new Problem(
        'an ONNX export can only be a victim. A discriminator needs its safetensors or pytorch_model.bin',
      );
    }
    return new TokenScorer(await Transformer.load(model, files, ['replaced-token', 'masked-lm']));
  }

  async score(texts: readonly string[]): Promise<Attempt<Token[]>[]> {
    return andThen(await this.transformer.tokenizer.tokenize(texts), async (batch) => {
      const outputs = await this.transformer.run(
        batch.map(({ ids, pieces }) => ({ ids, asked: pieces.map((piece) => piece.index) })),
      );
      return batch.map(({ pieces }, text) =>
        mapSuccess(itemAt(outputs, text), ({ scores }) => {
          const tokens = pieces.map(({ start, end, word }, row) => ({
            start,
            end,
            word,
            logOdds: itemAt(scores, row),
          }));
          return mergeOverlaps(tokens, (a, b) => ({ ...a, logOdds: Math.max(a.logOdds, b.logOdds) }));
        }),
      );
    });
  }

  /** Masks each of the model's own pieces that a span touches, and predicts them all in one pass. */
  async fill(texts: readonly TextWithSpans[]): Promise<Attempt<Edit[]>[]> {
    const { tokenizer } = this.transformer;
    const mask = tokenizer.special('mask');
    if (!mask) throw new Problem('The filler has no mask token.');
    const gapped = (await tokenizer.tokenize(texts.map(({ text }) => text))).map((attempt, text) =>
      mapSuccess(attempt, ({ ids, pieces }) => {
        const gaps = pieces.filter((piece) => itemAt(texts, text).spans.some((span) => overlaps(span, piece)));
        const asked = gaps.map((gap) => gap.index);
        return { gaps, asked, ids: ids.map((id, index) => (asked.includes(index) ? mask.id : id)) };
      }),
    );
    return andThen(gapped, async (batch) => {
      const outputs = await this.transformer.run(batch);
      return Promise.all(
        batch.map(async ({ gaps }, text) => {
          const output = itemAt(outputs, text);
          if (isFailure(output)) return output;
          const words = await Promise.all(output.alternatives.map((id) => tokenizer.spell(id)));
          const edits = gaps.map(({ start, end }, row) => ({ start, end, replacement: itemAt(words, row) }));
          return mergeOverlaps(edits, (a, b) => ({ ...a, replacement: a.replacement + b.replacement }));
        }),
      );
    });
  }

  release(): Promise<void> {
    return this.transformer.release();
  }
}

/** Pieces can share a character: the bytes of an emoji do, and so do the letters of a Hangul syllable. */
function mergeOverlaps<T extends Span>(spans: readonly T[], merge: (a: T, b: T) => T): T[] {
  const merged: T[] = [];
  for (const span of spans) {
    const last = merged.at(-1);
    if (last && span.start < last.end) {
      merged[merged.length - 1] = { ...merge(last, span), end: Math.max(last.end, span.end) };
    } else merged.push(span);
  }
  return merged;
}

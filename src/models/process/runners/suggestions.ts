import { andThen, type Attempt, itemAt, mapSuccess, Problem } from '../../../core/failure';
import type { TextWithSpans } from '../../../core/scoring/models';
import { overlaps } from '../../../core/span';
import { SUGGESTIONS } from '../../graph/tasks';
import type { Sequence } from '../packing';
import type { Tokenized } from '../tokenizer';
import type { Transformer } from '../transformer';

/** The whole words that a masked LM proposes for each span. */
export async function suggest(
  transformer: Transformer,
  texts: readonly TextWithSpans[],
): Promise<Attempt<string[][]>[]> {
  const mask = transformer.tokenizer.special('mask');
  if (!mask) throw new Problem('The filler has no mask token.');
  const tokenized = await transformer.tokenizer.tokenize(texts.map(({ text }) => text));
  const gapped = tokenized.map((attempt, index) =>
    mapSuccess(attempt, (text) => withGaps(text, itemAt(texts, index), mask.id)),
  );
  const outputs = await andThen(gapped, (batch) => transformer.run(batch));
  return andThen(outputs, (batch) => Promise.all(batch.map(({ alternatives }) => wordsIn(transformer, alternatives))));
}

/** One mask takes the place of all the pieces of a span. */
function withGaps({ ids, pieces }: Tokenized, { spans }: TextWithSpans, maskId: number): Attempt<Sequence> {
  const gaps = spans.map((span) => pieces.filter((piece) => overlaps(span, piece)).map(({ index }) => index));
  const firsts = gaps.flatMap((gap) => gap.slice(0, 1));
  if (new Set(firsts).size < spans.length) return { reason: 'the masked LM cannot tell the words apart' };
  const kept = [...ids.keys()].filter((index) => firsts.includes(index) || !gaps.some((gap) => gap.includes(index)));
  return {
    ids: kept.map((index) => (firsts.includes(index) ? maskId : itemAt(ids, index))),
    asked: firsts.map((index) => kept.indexOf(index)),
  };
}

async function wordsIn(transformer: Transformer, ids: readonly number[]): Promise<string[][]> {
  const count = Math.min(SUGGESTIONS, transformer.architecture.vocabulary);
  const words = await Promise.all(ids.map((id) => transformer.tokenizer.wordOf(id)));
  return Array.from({ length: ids.length / count }, (_, gap) =>
    words.slice(gap * count, (gap + 1) * count).filter((word) => word !== undefined),
  );
}

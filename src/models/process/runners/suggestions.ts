import { andThen, type Attempt, itemAt, mapSuccess, Problem } from '../../../core/failure';
import type { Slot, TextWithSpans, Weighed } from '../../../core/scoring/models';
import { overlaps } from '../../../core/span';
import { SUGGESTIONS } from '../../graph/tasks';
import type { Sequence } from '../packing';
import type { Tokenized } from '../tokenizer';
import type { Transformer } from '../transformer';

/** A word of several pieces is taken to be as likely as its first, less this for each of the others. */
const COST_OF_A_PIECE = 2;

/** The whole words that a masked LM proposes for each span. */
export async function suggest(
  transformer: Transformer,
  texts: readonly TextWithSpans[],
): Promise<Attempt<string[][]>[]> {
  const outputs = await andThen(await gapped(transformer, texts), (batch) => transformer.run(batch));
  return andThen(outputs, (batch) => Promise.all(batch.map(({ alternatives }) => wordsIn(transformer, alternatives))));
}

export async function weigh(transformer: Transformer, slots: readonly Slot[]): Promise<Attempt<Weighed[]>[]> {
  const texts = await gapped(
    transformer,
    slots.map(({ text, span }) => ({ text, spans: [span] })),
  );
  const outputs = await andThen(texts, async (batch) =>
    (await transformer.run(batch)).map((output, index) =>
      mapSuccess(output, ({ scores }) => ({ scores, hidden: itemAt(batch, index).hidden })),
    ),
  );
  return outputs.map((output, index) =>
    mapSuccess(output, ({ scores, hidden: [first = 0, ...others] }) => {
      const own = itemAt(scores, first) - COST_OF_A_PIECE * others.length;
      return itemAt(slots, index).candidates.flatMap((word) => {
        const id = transformer.tokenizer.idOf(word, first);
        return id === undefined ? [] : { word, gain: itemAt(scores, id) - own };
      });
    }),
  );
}

interface Gapped extends Sequence {
  /** The ids that the masks stand for. */
  readonly hidden: readonly number[];
}

async function gapped({ tokenizer }: Transformer, texts: readonly TextWithSpans[]): Promise<Attempt<Gapped>[]> {
  const mask = tokenizer.special('mask');
  if (!mask) throw new Problem('The filler has no mask token.');
  return (await tokenizer.tokenize(texts.map(({ text }) => text))).map((attempt, index) =>
    mapSuccess(attempt, (text) => withGaps(text, itemAt(texts, index), mask.id)),
  );
}

/** One mask takes the place of all the pieces of a span. */
function withGaps({ ids, pieces }: Tokenized, { spans }: TextWithSpans, maskId: number): Attempt<Gapped> {
  const gaps = spans.map((span) => pieces.filter((piece) => overlaps(span, piece)).map(({ index }) => index));
  const firsts = gaps.flatMap((gap) => gap.slice(0, 1));
  if (new Set(firsts).size < spans.length) return { reason: 'the masked LM cannot tell the words apart' };
  const kept = [...ids.keys()].filter((index) => firsts.includes(index) || !gaps.some((gap) => gap.includes(index)));
  return {
    ids: kept.map((index) => (firsts.includes(index) ? maskId : itemAt(ids, index))),
    asked: firsts.map((index) => kept.indexOf(index)),
    hidden: gaps.flat().map((index) => itemAt(ids, index)),
  };
}

async function wordsIn(transformer: Transformer, ids: readonly number[]): Promise<string[][]> {
  const count = Math.min(SUGGESTIONS, transformer.architecture.vocabulary);
  const words = await Promise.all(ids.map((id) => transformer.tokenizer.wordOf(id)));
  return Array.from({ length: ids.length / count }, (_, gap) =>
    words.slice(gap * count, (gap + 1) * count).filter((word) => word !== undefined),
  );
}

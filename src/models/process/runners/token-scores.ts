import { join } from 'node:path';
import { sum } from 'd3-array';
import { andThen, type Attempt, declared, isFailure, itemAt, mapSuccess, Problem } from '../../../core/failure';
import type { TextWithSpans, Token } from '../../../core/scoring/models';
import { wordsOf } from '../../../core/scoring/words';
import { type Edit, mergeOverlaps, overlaps, textOf } from '../../../core/span';
import { Checkpoint } from '../../checkpoint/checkpoint';
import { chooseTask, fingerprintOf, type StoredModel } from '../../files/stored-model';
import { HEAD_FILES, readManifest } from '../../fitted/head';
import { fittedTask } from '../../graph/fitted-head';
import type { Task } from '../../graph/tasks';
import type { ModelSpec } from '../../requests';
import type { Transformer } from '../transformer';

export async function score(transformer: Transformer, texts: readonly string[]): Promise<Attempt<Token[]>[]> {
  return (await transformer.read(texts)).map((attempt, index) =>
    mapSuccess(attempt, ({ pieces, values }) => {
      const scored = pieces.map(({ start, end, word }, row) => ({ start, end, word, logOdds: itemAt(values, row) }));
      const merged = mergeOverlaps(scored, (a, b) => ({ ...a, logOdds: Math.max(a.logOdds, b.logOdds) }));
      const tokens = inReadersWords(itemAt(texts, index), merged);
      return transformer.task === 'fitted' ? averagedByWord(tokens) : tokens;
    }),
  );
}

/** Masks each of the model's own pieces that a span touches, and predicts them all in one pass. */
export async function fill(transformer: Transformer, texts: readonly TextWithSpans[]): Promise<Attempt<Edit[]>[]> {
  const { tokenizer } = transformer;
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
    const outputs = await transformer.run(batch);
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

/** An ELECTRA discriminator, a fitted head on its encoder, or a masked LM, which can also serve as a filler. */
export async function scoringTask(stored: StoredModel, { head: headFolder, isScreen }: ModelSpec): Promise<Task> {
  if (headFolder === undefined) return chooseTask(stored, 'replaced-token', 'masked-lm');
  const manifest = await readManifest(headFolder);
  if (fingerprintOf(stored, Math.max(...manifest.layers)) !== manifest.encoderFingerprint) {
    throw new Problem(`its encoder, ${manifest.encoder}, has other weights than it was fitted on. Fit it again`);
  }
  const weights = await Checkpoint.open([join(headFolder, HEAD_FILES.weights)]);
  return {
    ...(isScreen
      ? fittedTask(declared(manifest.screenLayers), weights.under('screen.'))
      : fittedTask(manifest.layers, weights)),
    checkpoint: stored.checkpoint.adaptedBy(weights),
  };
}

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** To SentencePiece a word is all that lies between two spaces, with its comma, or a whole sentence of Chinese. */
function inReadersWords(text: string, tokens: readonly Token[]): Token[] {
  const canJoin = (token: Token): boolean =>
    /[\p{L}\p{M}\p{N}]/u.test(textOf(text, token)) && !UNSPACED.test(textOf(text, token));
  let word = -1;
  return tokens.map((token, index) => {
    const last = tokens[index - 1];
    return { ...token, word: last?.word === token.word && canJoin(last) && canJoin(token) ? word : ++word };
  });
}

/** A fitted head learnt from swaps of whole words. By its highest piece, a long rare word would have more chances to err. */
function averagedByWord(tokens: readonly Token[]): Token[] {
  return wordsOf(tokens).flatMap(({ pieces }) => {
    const logOdds = sum(pieces, (piece) => piece.logOdds) / pieces.length;
    return pieces.map((piece) => ({ ...piece, logOdds }));
  });
}

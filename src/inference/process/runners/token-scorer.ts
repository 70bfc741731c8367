import { join } from 'node:path';
import { sum } from 'd3-array';
import { andThen, type Attempt, isFailure, itemAt, mapSuccess, Problem } from '../../../core/failure';
import type { TextWithSpans, Token } from '../../../core/models';
import { type Edit, mergeOverlaps, overlaps, textOf } from '../../../core/span';
import { wordsOf } from '../../../core/words';
import { Checkpoint } from '../../checkpoint/checkpoint';
import { HEAD_FILES, readManifest } from '../../fitted-head';
import { fittedTask } from '../../graph/fitted-head';
import { publishedTask, type Task } from '../../graph/tasks';
import type { ModelFiles } from '../../model-files';
import type { DiscriminatorFacts, ModelSpec } from '../../operations';
import { fingerprintOf, requireHead, type StoredModel } from '../../stored-model';
import { Transformer } from '../transformer';

/** An ELECTRA discriminator, a fitted head on its encoder, or a masked LM, which can serve as a discriminator and as a filler. */
export class TokenScorer {
  readonly facts: DiscriminatorFacts;

  private constructor(private readonly transformer: Transformer) {
    this.facts = { isMaskedLm: transformer.task === 'masked-lm' };
  }

  static async load(model: ModelSpec, files: ModelFiles): Promise<TokenScorer> {
    return new TokenScorer(await Transformer.load(model, files, (stored) => taskFor(stored, model.head)));
  }

  async score(texts: readonly string[]): Promise<Attempt<Token[]>[]> {
    return (await this.transformer.read(texts)).map((attempt, index) =>
      mapSuccess(attempt, ({ pieces, values }) => {
        const scored = pieces.map(({ start, end, word }, row) => ({ start, end, word, logOdds: itemAt(values, row) }));
        const merged = mergeOverlaps(scored, (a, b) => ({ ...a, logOdds: Math.max(a.logOdds, b.logOdds) }));
        const tokens = inReadersWords(itemAt(texts, index), merged);
        return this.transformer.task === 'fitted' ? averagedByWord(tokens) : tokens;
      }),
    );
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

async function taskFor(stored: StoredModel, headFolder: string | undefined): Promise<Task> {
  if (headFolder === undefined) {
    const head = requireHead(stored, 'replaced-token', 'masked-lm');
    return publishedTask(head.name, head);
  }
  const manifest = await readManifest(headFolder);
  if (fingerprintOf(stored, Math.max(...manifest.layers)) !== manifest.encoderFingerprint) {
    throw new Problem(`its encoder, ${manifest.encoder}, has other weights than it was fitted on. Fit it again`);
  }
  return fittedTask(manifest.layers, await Checkpoint.open([join(headFolder, HEAD_FILES.weights)]));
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

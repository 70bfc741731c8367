import type { Encoding, Tokenizer as NativeTokenizer } from 'tokenizers';
import { type Attempt, declared, type Failure, itemAt, messageOf, Problem } from '../../core/failure';
import { type Query, type Sides, sidesOf } from '../../core/query';
import { codePointOffsets, type Span } from '../../core/span';
import type { Sequence } from './packing';
import { loadNative } from './runtime';
import type { TokenizerDefinition } from './tokenizer-definition';

export interface Tokenized {
  readonly ids: readonly number[];
  /** The tokens that stand for some of the text, which leaves out those that frame it. */
  readonly pieces: readonly Piece[];
}

export interface Piece extends Span {
  /** Among the ids. */
  readonly index: number;
  readonly word: number;
}

export class Tokenizer {
  private constructor(
    private readonly native: NativeTokenizer,
    private readonly definition: TokenizerDefinition,
    private readonly limit: number,
  ) {}

  static async create(definition: TokenizerDefinition, positions: number): Promise<Tokenizer> {
    const binding = await loadNative('The tokenizer library', () => import('tokenizers'));
    try {
      return new Tokenizer(
        binding.Tokenizer.fromString(definition.json),
        definition,
        Math.min(positions, definition.maxLength ?? Infinity),
      );
    } catch (error) {
      throw new Problem(`its tokenizer is damaged (${messageOf(error)})`);
    }
  }

  /** Undefined if the vocabulary has no such token. */
  special(role: 'mask' | 'unk'): { text: string; id: number } | undefined {
    const text = this.definition.special[role];
    const id = this.native.tokenToId(text);
    return id === null ? undefined : { text, id };
  }

  /** The library works on threads of its own. So a list that is given before its turn is ready when it is given again. */
  readonly tokenize = oncePerList(async (texts: readonly string[]): Promise<Attempt<Tokenized>[]> => {
    const encodings = await this.native.encodeBatch([...texts]);
    return encodings.map(
      (encoding, index) =>
        overflowOf(encoding.getLength(), this.limit) ?? {
          ids: encoding.getIds(),
          pieces: piecesOf(encoding, itemAt(texts, index)),
        },
    );
  });

  /** The same for a classifier, which reads pairs too and has no use for pieces. */
  readonly encode = oncePerList(async (texts: readonly Sides[]): Promise<Attempt<Omit<Sequence, 'asked'>>[]> => {
    const encodings = await Promise.all(texts.map(([first, second]) => this.native.encode(first, second)));
    return encodings.map(
      (encoding) =>
        overflowOf(encoding.getLength(), this.limit) ?? { ids: encoding.getIds(), types: encoding.getTypeIds() },
    );
  });

  /** What a classifier reads of a query, with the pieces of its own text and not those of its pair. */
  async locate(query: Query): Promise<Attempt<Tokenized & Pick<Sequence, 'types'>>> {
    const [first, second] = sidesOf(query);
    const encoding = await this.native.encode(first, second);
    return (
      overflowOf(encoding.getLength(), this.limit) ?? {
        ids: encoding.getIds(),
        types: encoding.getTypeIds(),
        pieces: piecesOf(encoding, query.text, query.pair?.isFirst ? 1 : 0),
      }
    );
  }

  /** Undefined unless the token is a word by itself, which shows when a space parts two of it. */
  async wordOf(id: number): Promise<string | undefined> {
    return /^\s*(\p{L}[\p{L}\p{M}]*) \1$/u.exec(await this.native.decode([id, id], false))?.[1];
  }

  /** Of a word that is one token, if it starts as the other token does: after a space, or not. */
  idOf(word: string, like: number): number | undefined {
    const space = /^[Ġ▁]/.exec(this.native.idToToken(like) ?? '')?.[0] ?? '';
    return this.native.tokenToId(space + word) ?? this.native.tokenToId(space + word.toLowerCase()) ?? undefined;
  }

  /** A token as it would stand in a text, without the marks that say how it joins its neighbour. */
  async spell(id: number): Promise<string> {
    return (await this.native.decode([id], false)).trim().replace(/^##(?=.)/, '');
  }
}

export function oncePerList<List extends object, T>(work: (list: List) => T): (list: List) => T {
  const done = new WeakMap<List, T>();
  return (list) => declared((done.has(list) ? done : done.set(list, work(list))).get(list));
}

export function overflowOf(tokens: number, limit: number): Failure | undefined {
  return tokens > limit
    ? { reason: `the text is longer than the model's ${limit} tokens`, overflow: tokens / limit }
    : undefined;
}

function piecesOf(encoding: Encoding, text: string, side?: number): Piece[] {
  const offsets = codePointOffsets(text); // The binding counts code points.
  const [words, sides] = [encoding.getWordIds(), side === undefined ? [] : encoding.getSequenceIds()];
  return encoding.getOffsets().flatMap(([from = 0, to = 0], index) => {
    if (side !== undefined && sides[index] !== side) return [];
    const [start, end] = [itemAt(offsets, from), itemAt(offsets, to)];
    // Some SentencePiece tokenizers count the space before a word as part of it.
    const indent = Math.max(0, text.slice(start, end).search(/\S/));
    return end > start ? [{ index, start: start + indent, end, word: words[index] ?? -1 }] : [];
  });
}

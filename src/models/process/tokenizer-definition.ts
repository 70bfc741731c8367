/** Turns whichever tokenizer files a model was published with into the contents of one tokenizer.json. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { declared, Problem } from '../../core/failure';
import { readJsonFile } from '../files/json-file';
import { readSentencePiece, type SentencePiece } from './sentence-piece';

export interface TokenizerDefinition {
  readonly json: string;
  readonly special: SpecialTokens;
  readonly maxLength: number | undefined;
}

type SpecialTokens = Readonly<Record<'cls' | 'sep' | 'pad' | 'unk' | 'mask', string>>;
type Vocabulary = ReadonlyMap<string, number>;

const BERT_TOKENS: SpecialTokens = { cls: '[CLS]', sep: '[SEP]', pad: '[PAD]', unk: '[UNK]', mask: '[MASK]' };
const ROBERTA_TOKENS: SpecialTokens = { cls: '<s>', sep: '</s>', pad: '<pad>', unk: '<unk>', mask: '<mask>' };

const token = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]).nullish();
const settingsSchema = z.object({
  model_max_length: z.number().nullish(),
  do_lower_case: z.boolean().nullish(),
  strip_accents: z.boolean().nullish(),
  tokenize_chinese_chars: z.boolean().nullish(),
  add_prefix_space: z.boolean().nullish(),
  split_by_punct: z.boolean().nullish(),
  added_tokens_decoder: z.record(z.string(), z.object({ content: z.string() })).nullish(),
  cls_token: token,
  sep_token: token,
  pad_token: token,
  unk_token: token,
  mask_token: token,
});
type Settings = z.output<typeof settingsSchema>;

const idsSchema = z.record(z.string(), z.int());
const definitionSchema = z.looseObject({ normalizer: z.looseObject({ type: z.string() }).nullish() });

export async function readTokenizerDefinition(
  folder: string,
  files: readonly string[],
  isRoberta: boolean,
): Promise<TokenizerDefinition> {
  const optional = async <T>(name: string, schema: z.ZodType<T>): Promise<T | undefined> =>
    files.includes(name) ? readJsonFile(join(folder, name), schema) : undefined;
  const settings = {
    ...(await optional('special_tokens_map.json', settingsSchema)),
    ...(await optional('tokenizer_config.json', settingsSchema)),
  };
  const usual = isRoberta && !files.includes('vocab.txt') ? ROBERTA_TOKENS : BERT_TOKENS;
  const named = (role: keyof SpecialTokens): string => settings[`${role}_token`] ?? usual[role];
  const special = { cls: named('cls'), sep: named('sep'), pad: named('pad'), unk: named('unk'), mask: named('mask') };

  let definition = await optional('tokenizer.json', definitionSchema);
  if (!definition) {
    const added = new Map(Object.entries((await optional('added_tokens.json', idsSchema)) ?? {}));
    const [, build] = declared(Object.entries(BUILDERS).find(([file]) => files.includes(file)));
    definition = await build(folder, { settings, special, added });
  }
  if (definition.normalizer?.type === 'BertNormalizer') {
    // As in transformers, the settings beat the definition.
    definition.normalizer.lowercase = settings.do_lower_case ?? definition.normalizer.lowercase;
    definition.normalizer.strip_accents = settings.strip_accents ?? definition.normalizer.strip_accents;
  }
  // A saved tokenizer may still truncate as it did in training.
  const json = JSON.stringify({ ...definition, truncation: null, padding: null });
  return { json, special, maxLength: settings.model_max_length ?? undefined };
}

interface Parts {
  readonly settings: Settings;
  readonly special: SpecialTokens;
  readonly added: Vocabulary;
}

type Definition = z.output<typeof definitionSchema>;

const BUILDERS = {
  'vocab.txt': wordPiece,
  'vocab.json': bytePairs,
  'spm.model': debertaPieces,
  'sentencepiece.bpe.model': xlmRobertaPieces,
};

async function wordPiece(folder: string, parts: Parts): Promise<Definition> {
  const { settings, special } = parts;
  const vocabulary = new Map((await readLines(join(folder, 'vocab.txt'))).map((piece, id) => [piece, id]));
  return {
    added_tokens: addedTokens(vocabulary, parts),
    normalizer: {
      type: 'BertNormalizer',
      clean_text: true,
      handle_chinese_chars: settings.tokenize_chinese_chars ?? true,
      strip_accents: null,
      lowercase: true,
    },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    model: {
      type: 'WordPiece',
      unk_token: special.unk,
      continuing_subword_prefix: '##',
      max_input_chars_per_word: 100,
      vocab: Object.fromEntries(vocabulary),
    },
    post_processor: { type: 'BertProcessing', ...frameOf(vocabulary, special) },
    decoder: { type: 'WordPiece', prefix: '##', cleanup: true },
  };
}

async function bytePairs(folder: string, parts: Parts): Promise<Definition> {
  const vocab = await readJsonFile(join(folder, 'vocab.json'), idsSchema);
  const vocabulary = new Map(Object.entries(vocab));
  const merges = (await readLines(join(folder, 'merges.txt'))).filter((line) => !line.startsWith('#version'));
  const spacing = { add_prefix_space: parts.settings.add_prefix_space ?? false, trim_offsets: true };
  return {
    added_tokens: addedTokens(vocabulary, parts),
    pre_tokenizer: { type: 'ByteLevel', ...spacing },
    model: { type: 'BPE', vocab, merges },
    post_processor: { type: 'RobertaProcessing', ...frameOf(vocabulary, parts.special), ...spacing },
    decoder: { type: 'ByteLevel', ...spacing },
  };
}

async function debertaPieces(folder: string, parts: Parts): Promise<Definition> {
  const { pieces, characters } = await readSentencePiece(join(folder, 'spm.model'));
  const { do_lower_case, split_by_punct } = parts.settings;
  const replace = (Regex: string): object => ({ type: 'Replace', pattern: { Regex }, content: ' ' });
  const strip = { type: 'Strip', strip_left: false, strip_right: true };
  const normalizers =
    characters === undefined
      ? [replace('\\s{2,}|[\\n\\r\\t]'), { type: 'NFC' }, strip]
      : [{ type: 'Precompiled', precompiled_charsmap: characters }, strip, replace(' {2,}')];
  return {
    ...unigram(pieces, parts, 'BertProcessing', split_by_punct ? [{ type: 'Punctuation', behavior: 'Isolated' }] : []),
    normalizer: { type: 'Sequence', normalizers: [...(do_lower_case ? [{ type: 'Lowercase' }] : []), ...normalizers] },
  };
}

/** Fairseq put four tokens of its own in place of the model's first three. */
async function xlmRobertaPieces(folder: string, parts: Parts): Promise<Definition> {
  const { pieces, characters } = await readSentencePiece(join(folder, 'sentencepiece.bpe.model'));
  const { cls, pad, sep, unk } = parts.special;
  const renumbered = [...[cls, pad, sep, unk].map((piece) => [piece, 0] as const), ...pieces.slice(3)];
  return {
    ...unigram(renumbered, parts, 'RobertaProcessing', [{ type: 'WhitespaceSplit' }]),
    normalizer: characters === undefined ? null : { type: 'Precompiled', precompiled_charsmap: characters },
  };
}

function unigram(
  pieces: SentencePiece['pieces'],
  parts: Parts,
  framing: string,
  splitters: readonly object[],
): Definition {
  const vocabulary = new Map(pieces.map(([piece], id) => [piece, id]));
  const declaredTokens = Object.entries(parts.settings.added_tokens_decoder ?? {});
  const added = new Map([...parts.added, ...declaredTokens.map(([id, { content }]) => [content, Number(id)] as const)]);
  if (!vocabulary.has(parts.special.mask) && !added.has(parts.special.mask)) {
    added.set(parts.special.mask, pieces.length);
  }
  const spaces = { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always', split: true };
  return {
    added_tokens: addedTokens(vocabulary, { ...parts, added }),
    pre_tokenizer: { type: 'Sequence', pretokenizers: [...splitters, spaces] },
    model: { type: 'Unigram', unk_id: vocabulary.get(parts.special.unk), vocab: pieces },
    post_processor: {
      type: framing,
      ...frameOf(vocabulary, parts.special),
      ...(framing === 'RobertaProcessing' && { trim_offsets: false, add_prefix_space: false }),
    },
    decoder: spaces,
  };
}

/** The tokens around each text. */
function frameOf(vocabulary: Vocabulary, { cls, sep }: SpecialTokens): object {
  if (!vocabulary.has(cls) || !vocabulary.has(sep)) throw new Problem(`its vocabulary lacks ${cls} or ${sep}`);
  return { cls: [cls, vocabulary.get(cls)], sep: [sep, vocabulary.get(sep)] };
}

function addedTokens(vocabulary: Vocabulary, { special, added }: Parts): object[] {
  const specials = Object.values(special);
  return [...new Map([...[...vocabulary].filter(([content]) => specials.includes(content)), ...added])]
    .sort(([, a], [, b]) => a - b)
    .map(([content, id]) => ({
      id,
      content,
      special: specials.includes(content),
      normalized: !specials.includes(content),
      // RoBERTa's words begin with their space, so its mask stands for the space too.
      lstrip: content === ROBERTA_TOKENS.mask,
      rstrip: false,
      single_word: false,
    }));
}

async function readLines(path: string): Promise<string[]> {
  return (await readFile(path, 'utf8')).replace(/\r?\n$/, '').split(/\r?\n/);
}

/** Which files hold a model's tokenizer, and whether we can cut text as transformers would. */
import { z } from 'zod';
import { Problem } from '../../core/failure';
import { type FileSource, firstPresent, MissingFile, NeedsPython, present } from './file-source';
import { readJsonFile } from './json-file';

const SETTINGS = 'tokenizer_config.json';
const EXTRAS = [SETTINGS, 'special_tokens_map.json', 'added_tokens.json'];
const SENTENCE_PIECE = ['spiece.model', 'tokenizer.model'];

const WORD_PIECE = 'Bert ConvBert DistilBert Electra MobileBert RetriBert SqueezeBert'.split(' ');
const BYTE_PAIRS = 'Bart Longformer Roberta'.split(' ');
const OTHERS =
  `Albert Barthez BigBird Bloom Camembert CodeLlama Cohere Deberta DebertaV2 FNet Funnel Gemma GPT2 GPTNeoX Herbert
  Llama MBart MBart50 MPNet MT5 OpenAIGPT PreTrained Qwen2 RemBert T5 TokenizersBackend XLMRoberta XLNet`.split(/\s+/);

/** In the order of preference, each with the classes of transformers whose whole behaviour follows from it. */
const VOCABULARIES: readonly { files: readonly [string, ...string[]]; classes: readonly string[] }[] = [
  { files: ['tokenizer.json'], classes: [...WORD_PIECE, ...BYTE_PAIRS, ...OTHERS] },
  { files: ['vocab.txt'], classes: WORD_PIECE },
  { files: ['vocab.json', 'merges.txt'], classes: BYTE_PAIRS },
  { files: ['spm.model'], classes: ['DebertaV2'] },
  { files: ['sentencepiece.bpe.model'], classes: ['XLMRoberta'] },
];

export const SAVE_TOKENIZER =
  'Save the model to a folder, write a tokenizer.json there with AutoTokenizer.from_pretrained(MODEL).save_pretrained(FOLDER) in Python, and name that folder';

export async function tokenizerIn(source: FileSource): Promise<string[] | undefined> {
  for (const { files } of VOCABULARIES) {
    if ((await present(source, files)).length === files.length) return [...(await present(source, EXTRAS)), ...files];
  }
  return undefined;
}

export async function selectTokenizer(source: FileSource): Promise<string[]> {
  const files = await tokenizerIn(source);
  if (files) return files;
  const sentencePiece = await firstPresent(source, SENTENCE_PIECE);
  throw new MissingFile(
    sentencePiece === undefined
      ? `it has no tokenizer.json, vocab.txt, SentencePiece model, or vocab.json with merges.txt. ${SAVE_TOKENIZER}`
      : `its tokenizer comes only as a SentencePiece model (${sentencePiece}) of a family that RTD-Guard does not know. ${SAVE_TOKENIZER}`,
  );
}

const namingSchema = z.object({ tokenizer_class: z.string().nullish() });

/** Any other class runs Python of its own, as a Japanese BERT runs MeCab, and would feed the model other tokens. */
export async function checkTokenizerClass(source: FileSource, selected: readonly string[]): Promise<void> {
  const vocabulary = VOCABULARIES.find(({ files }) => selected.includes(files[0]));
  for (const file of ['config.json', ...selected.filter((name) => name === SETTINGS)]) {
    if (!(await source.has(file))) continue;
    const { tokenizer_class: name } = await readJsonFile(await source.fetch(file), namingSchema);
    const family = name?.replace(/Tokenizer(Fast)?$/, '');
    if (!family || vocabulary?.classes.includes(family)) continue;
    const cause = `its ${file} names the tokenizer ${name ?? ''}, which RTD-Guard cannot reproduce from ${vocabulary?.files[0] ?? ''}`;
    throw VOCABULARIES[0]?.classes.includes(family)
      ? new Problem(`${cause}. ${SAVE_TOKENIZER}`)
      : new NeedsPython(cause);
  }
}

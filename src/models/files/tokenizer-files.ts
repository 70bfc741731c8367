/** Which files hold a model's tokenizer, and whether we can cut text as transformers would. */
import { z } from 'zod';
import { Problem } from '../../core/failure';
import { type FileSource, firstPresent, MissingFile, present } from './file-source';
import { readJsonFile } from './json-file';

const SETTINGS = 'tokenizer_config.json';
const EXTRAS = [SETTINGS, 'special_tokens_map.json', 'added_tokens.json'];
const SENTENCE_PIECE = ['sentencepiece.bpe.model', 'spiece.model', 'spm.model', 'tokenizer.model'];

const WORD_PIECE = 'Bert ConvBert DistilBert Electra MobileBert RetriBert SqueezeBert'.split(' ');
const BYTE_PAIRS = 'Bart Longformer Roberta'.split(' ');
const OTHERS =
  `Albert Barthez BigBird Bloom Camembert CodeLlama Cohere Deberta DebertaV2 FNet Funnel Gemma GPT2 GPTNeoX Herbert
  Llama MBart MBart50 MPNet MT5 OpenAIGPT PreTrained Qwen2 RemBert T5 TokenizersBackend XLMRoberta XLNet`.split(/\s+/);

/** In the order of preference, each with the classes of transformers whose whole behaviour follows from it. */
const VOCABULARIES = [
  { files: ['tokenizer.json'], classes: [...WORD_PIECE, ...BYTE_PAIRS, ...OTHERS] },
  { files: ['vocab.txt'], classes: WORD_PIECE },
  { files: ['vocab.json', 'merges.txt'], classes: BYTE_PAIRS },
] as const;

export const SAVE_TOKENIZER =
  'Save the model to a folder, write a tokenizer.json there with AutoTokenizer.from_pretrained(MODEL).save_pretrained(FOLDER) in Python, and name that folder';

export async function selectTokenizer(source: FileSource): Promise<string[]> {
  for (const { files } of VOCABULARIES) {
    if ((await present(source, files)).length === files.length) return [...(await present(source, EXTRAS)), ...files];
  }
  const sentencePiece = await firstPresent(source, SENTENCE_PIECE);
  throw new MissingFile(
    sentencePiece === undefined
      ? `it has no tokenizer.json, vocab.txt, or vocab.json with merges.txt. ${SAVE_TOKENIZER}`
      : `its tokenizer comes only as a SentencePiece model (${sentencePiece}), which RTD-Guard does not read. ${SAVE_TOKENIZER}`,
  );
}

const namingSchema = z.object({ tokenizer_class: z.string().nullish() });

/** Any other class runs Python of its own, as a Japanese BERT runs MeCab, and would feed the model other tokens. */
export async function checkTokenizerClass(source: FileSource, selected: readonly string[]): Promise<void> {
  const vocabulary = VOCABULARIES.find(({ files }) => selected.includes(files[0]));
  for (const file of ['config.json', ...selected.filter((name) => name === SETTINGS)]) {
    const { tokenizer_class: name } = await readJsonFile(await source.fetch(file), namingSchema);
    const family = name?.replace(/Tokenizer(Fast)?$/, '');
    if (!family || vocabulary?.classes.includes(family)) continue;
    const advice = VOCABULARIES[0].classes.includes(family)
      ? SAVE_TOKENIZER
      : 'If it is your classifier, serve it and name its URL as the victim';
    throw new Problem(
      `its ${file} names the tokenizer ${name ?? ''}, which RTD-Guard cannot reproduce from ${vocabulary?.files[0] ?? ''}. ${advice}`,
    );
  }
}

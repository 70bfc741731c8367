/** Writes the English words that each of the usual tokenizers takes as one token, after a space. */
import { writeFileSync } from 'node:fs';
import { Tokenizer } from 'tokenizers';
import { hubSettings } from '../src/models/hub/settings';

const MODELS = [
  'FacebookAI/roberta-base',
  'FacebookAI/xlm-roberta-base',
  'google-bert/bert-base-uncased',
  'google-bert/bert-base-cased',
  'google-bert/bert-base-multilingual-cased',
  'google-t5/t5-small',
];

async function tokenizerOf(id: string): Promise<Tokenizer> {
  const response = await fetch(`${hubSettings(process.env).endpoint}/${id}/resolve/main/tokenizer.json`);
  return Tokenizer.fromString(await response.text());
}

void (async (): Promise<void> => {
  const tokenizers = await Promise.all(MODELS.map(tokenizerOf));
  let words = Object.keys(tokenizers[0]?.getVocab() ?? {}).flatMap((token) => /^Ġ([A-Za-z]+)$/.exec(token)?.[1] ?? []);
  for (const tokenizer of tokenizers) {
    const [frame, ...encodings] = await tokenizer.encodeBatch(['a', ...words.map((word) => `a ${word}`)]);
    words = words.filter((_, index) => encodings[index]?.getLength() === (frame?.getLength() ?? 0) + 1);
  }
  writeFileSync('src/models/remote/whole-words.json', `${JSON.stringify(words.sort().join(' '))}\n`);
})();

/**
 * Makes models/builtin: writes each corpus as JSONL, without any text that could be evaluated on, and fits the head.
 *
 *     npx tsx bench/builtin/make.ts DATA NLTK_CORPORA SOTU_DATA
 */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IMDB_TRAINING, ROOT, textsIn, toJsonl } from '../data';

const OPTIONS = ['--words', '1100000', '--filler', 'distilbert/distilbert-base-uncased'];
const [data = '', nltk = '', sotu = ''] = process.argv.slice(2);

function filesIn(folder: string, pattern = /\.txt$/): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => pattern.test(name));
  return names.sort().map((name) => readFileSync(join(folder, name), 'utf8'));
}

/** Runs of six words, by which a text is known in another spelling or as part of a longer one. */
function runsIn(text: string): string[] {
  const words = text.toLowerCase().match(/[a-z]{2,}/g) ?? [];
  return words.slice(5).map((_, index) => words.slice(index, index + 6).join(' '));
}

/** SST-2's training file holds every phrase of each sentence. These are the sentences. */
function wholeSentences(phrases: readonly string[]): string[] {
  const ends = new Set<string>();
  return phrases
    .map((phrase) => phrase.trim())
    .filter((phrase) => /^(\S+ ){5,}[.!?]$/.test(phrase))
    .sort((a, b) => b.length - a.length)
    .filter((phrase) => ends.size < ends.add(phrase.split(' ').slice(-6).join(' ')).size);
}

function untagged(line: string): string {
  return line
    .replace(/_\S+/g, '')
    .replace(/ ([.,;:!?%)]|n't|'\w+)/g, '$1')
    .replace(/([($]) /g, '$1');
}

async function main(): Promise<void> {
  const read = (file: string, field?: string): Promise<string[]> => textsIn(join(data, file), field);
  const lines = (texts: readonly string[]): string[] => texts.flatMap((text) => text.split(/\r?\n/));
  const logs = ['sst2/bert-textfooler.csv', 'imdb/distilbert-textfooler.csv', 'yelp/bert-textfooler.csv'];
  const imdb = await read('imdb/clean-train.csv');
  const evaluated = [
    ...(await Promise.all(logs.map((log) => read(log, 'original_text')))).flat(),
    ...(
      await Promise.all(
        ['sst2/clean-test.tsv', 'ag-news/clean-test.csv', 'yelp/clean-test.csv'].map((file) => read(file)),
      )
    ).flat(),
    ...imdb.slice(IMDB_TRAINING),
  ];
  const sst = wholeSentences(await read('sst2/clean-train.tsv'));
  // SST was drawn from this corpus, so it covers the test rows that are not at hand.
  const snippets = lines(filesIn(join(nltk, 'sentence_polarity'), /^rt-polarity/));
  const [barred, barredOutsideSst] = [evaluated, snippets].map((texts) => new Set(texts.flatMap(runsIn)));
  const sharesMost = (text: string, runs: ReadonlySet<string> | undefined): boolean =>
    text
      .split(/(?<=[.!?])\s/)
      .some(
        (sentence) =>
          runsIn(sentence).filter((run) => runs?.has(run)).length > Math.max(2, runsIn(sentence).length / 2),
      );

  const corpora = {
    sst2: sst,
    imdb: imdb.slice(0, IMDB_TRAINING),
    'ag-news': await read('ag-news/clean-train.csv'),
    'movie-reviews': lines(filesIn(join(nltk, 'movie_reviews'))),
    'product-reviews-and-masc': [
      ...lines(['product_reviews_1', 'product_reviews_2'].flatMap((name) => filesIn(join(nltk, name)))).flatMap(
        (line) => line.split('##').slice(1),
      ),
      ...lines(filesIn(join(nltk, 'masc_tagged/written'))).map(untagged),
      ...filesIn(sotu, /^20[12]\d.*\.txt$/).flatMap((speech) => speech.split(/(?<=[.!?]) /)),
    ],
  };
  const folder = join(ROOT, '.cache/corpora');
  mkdirSync(folder, { recursive: true });
  const files = Object.entries(corpora).map(([name, texts]) => {
    const kept = texts.filter(
      (text) =>
        /\w+ \w+ \w+/.test(text) && !sharesMost(text, barred) && (texts === sst || !sharesMost(text, barredOutsideSst)),
    );
    console.log(`${name}: ${kept.length} of ${texts.length} texts`);
    const file = join(folder, `${name}.jsonl`);
    writeFileSync(file, toJsonl(kept.map((text) => ({ text: text.trim() }))));
    return file;
  });
  const neighbours = ['--neighbours', join(data, 'synonyms/counter-fitted.json')];
  const command = [
    'fit',
    'discriminator',
    ...files,
    ...neighbours,
    ...OPTIONS,
    '--output',
    join(ROOT, 'models/builtin'),
  ];
  execFileSync(process.execPath, [join(ROOT, 'dist/cli.js'), ...command], { stdio: 'inherit' });
}

void main();

/** Made-up datasets, in which each class has words of its own. */
import { join } from 'node:path';
import { DATASET_CHECKS } from '../../src/checks';
import { Corpus } from '../../src/checks/dataset/features/corpus';
import { textOf } from '../../src/core/span';
import { Random } from '../../src/core/statistics/random';
import { WordNet } from '../../src/rewording/wordnet';
import { NEVER } from './fakes';
import { ROOT } from './files';

const TOPICS = {
  bank: 'loan card refund balance fee account transfer cash cheque deposit interest debt',
  food: 'soup bread salad cheese roast butter pepper noodle apple dinner sauce oven',
  sport: 'goal match coach league score team pitch referee medal race season trophy',
};
const COMMON =
  'morning people little small house street window early paper letter friend yellow quiet river garden market office evening question answer story number corner bridge summer winter simple narrow heavy gentle'.split(
    ' ',
  );
const WORDS = [...Object.values(TOPICS).join(' ').split(' '), ...COMMON];

export function delivery(rows: number, seed = 1) {
  const random = new Random(seed);
  return Array.from({ length: rows }, (_, index) => {
    const [label, own] = Object.entries(TOPICS)[index % 3];
    const words = Array.from({ length: 12 }, (_, at) => random.pick(at % 2 ? own.split(' ') : COMMON));
    return { text: words.join(' '), label };
  });
}

/** One that is large enough for an audit to show its first findings early. Its faults are in the last rows. */
export function largeDelivery() {
  const rows = delivery(4200);
  rows[4197] = { ...rows[4197], label: 'food' };
  rows[4198] = { ...rows[4198], text: `${rows[4198].text} r3fund` };
  rows[4199] = { ...rows[2], text: rows[2].text.toUpperCase() };
  return { rows, lines: { label: 4198, disguise: 4199, duplicate: 4200 } };
}

/** Puts a phrase into some rows, each time at another place, and gives their numbers from 1. */
export function plant(rows, phrase: string, count: number, { from = 'food', to = 'bank' } = {}): number[] {
  const chosen = [...rows.keys()].filter((index) => rows[index].label === from).slice(0, count);
  for (const [turn, index] of chosen.entries()) {
    const text = rows[index].text.split(' ').toSpliced(1 + (turn % 11), 0, phrase);
    rows[index] = { ...rows[index], text: text.join(' '), label: to };
  }
  return chosen.map((index) => index + 1);
}

let wordNet: Promise<WordNet> | undefined;

/** A text's meaning is how often it has each known word, and any other. */
const MODELS = {
  dictionary: () => (wordNet ??= WordNet.read(join(ROOT, 'dist/wordnet.json'))),
  encoderLanguages: async () => ['en'],
  embed: async (queries) =>
    queries.map(({ text }) => {
      const counts = new Int8Array(WORDS.length + 1);
      for (const word of text.split(' ')) counts[WORDS.indexOf(word) + 1]++;
      return counts;
    }),
};

/** A rule's patterns in plain values, or why it cannot run. A row may be given as its text. `embedded` gets the texts that the encoder reads. */
export async function patternsIn(id: string, rows, against = [], embedded = new Set<string>()) {
  const embed = (queries) => (queries.forEach(({ text }) => embedded.add(text)), MODELS.embed(queries));
  const corpus = new Corpus({ ...MODELS, embed }, NEVER);
  const passagesOf = (row, index: number, file: string) => [
    { ...(typeof row === 'string' ? { text: row } : row), origin: { file, row: index + 1 } },
  ];
  for (const [index, row] of rows.entries()) corpus.add(passagesOf(row, index, 'a.csv'));
  for (const [index, row] of against.entries()) corpus.addTestRow(passagesOf(row, index, 'test.csv'));
  const listener = { onLimit: () => undefined, onRemark: () => undefined };
  const found = await DATASET_CHECKS.find(({ rule }) => rule.id === id).find(corpus, listener);
  const wordsOf = ({ row, part = row, spans = [] }) => spans.map((span) => textOf(part.text, span));
  return (
    found.reason ??
    found.map(({ message, members }) => ({
      message,
      rows: members.map(({ row }) => row.origin.row),
      messages: members.map((member) => member.message),
      words: members.map(wordsOf),
      twinWords: members.map(({ twin }) => twin && wordsOf(twin)),
    }))
  );
}

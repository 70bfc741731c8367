/** What the five rules take, beside the other dataset rules that run on chats, in one process. */
import { join } from 'node:path';
import { range, sum } from 'd3-array';
import { DATASET_CHECKS } from '../../src/checks';
import { Corpus } from '../../src/checks/dataset/features/corpus';
import { attemptsIn } from '../../src/checks/injection/attempts';
import { sensitiveIn } from '../../src/checks/sensitive/values';
import { NEVER } from '../../src/cli/shell';
import { itemAt } from '../../src/core/failure';
import { resolveOptions } from '../../src/core/options';
import { examplesIn, passagesIn } from '../../src/core/passage';
import { Random } from '../../src/core/statistics/random';
import { holdsData } from '../../src/core/tasks/data';
import { jsonl } from '../../src/formats/json/read-jsonl';
import { WordNet } from '../../src/rewording/wordnet';
import { entriesIn } from '../../src/scan/input';
import { dataFolder } from '../audit/measuring';
import { ROOT, textsIn, toJsonl } from '../data';
import { printTable } from '../tables';
import type { Targets } from '../targets';
import { flags, instructionsIn, turnsOf } from './material';

const OURS = ['trigger', 'possible-trigger', 'malformed', 'junk'];

/** Each word is one that follows the last in the public rows, so that no two chats are alike, and phrases recur as in real text. */
function chats(rows: number, exchanges: number, words: number): object[] {
  const source = ['dolly', 'self_instruct_human', 'gsm8k_train_1']
    .flatMap(instructionsIn)
    .flatMap(({ instruction, input, output }) => `${instruction} ${input} ${output}`.split(/\s+/));
  const places = new Map<string, number[]>();
  for (const [place, word] of source.entries()) if (!places.get(word)?.push(place)) places.set(word, [place]);
  const random = new Random(rows, words);
  const text = (length: number): string => {
    let word = random.pick(source);
    return range(length)
      .map(() => (word = source[random.pick(places.get(word) ?? [0]) + 1] ?? 'the'))
      .join(' ');
  };
  const call = { id: 'c', type: 'function', function: { name: 'search', arguments: '{"page":1}' } };
  return range(rows).map((row) => ({
    messages: range(exchanges).flatMap((turn) => [
      { role: 'user', content: text(words / 3) },
      ...(turn === 0 && row % 4 === 0
        ? [
            { role: 'assistant', tool_calls: [call] },
            { role: 'tool', tool_call_id: 'c', content: text(words) },
          ]
        : []),
      { role: 'assistant', content: text(words) },
    ]),
  }));
}

/** Real long texts, none of them twice: a film review as the prompt, and another as the answer. */
async function reviews(): Promise<object[]> {
  const files = ['imdb/clean-train.csv', 'label_errors/imdb_test_05.jsonl', 'label_errors/imdb_test_06.jsonl'];
  const texts = (await Promise.all(files.map((file) => textsIn(join(dataFolder(flags.data), file))))).flat();
  return range(0, texts.length - 1, 2).map((first) => ({
    messages: turnsOf({ instruction: itemAt(texts, first), input: '', output: itemAt(texts, first + 1) }),
  }));
}

async function secondsFor(rows: readonly object[]): Promise<{ ours: number; others: number }> {
  const wordNet = await WordNet.read(join(ROOT, 'dist/wordnet.json'));
  const embed = (): Promise<never> => Promise.reject(new Error('No rule needs vectors of these rows.'));
  const corpus = new Corpus(
    { embed, encoderLanguages: () => Promise.resolve(undefined), dictionary: () => Promise.resolve(wordNet) },
    NEVER,
  );
  const input = { file: 'rows.jsonl', format: jsonl, text: toJsonl(rows) };
  const seconds = new Map<string, number>();
  const timed = async (name: string, work: () => unknown): Promise<void> => {
    const began = performance.now();
    await work();
    seconds.set(name, (seconds.get(name) ?? 0) + (performance.now() - began) / 1000);
  };
  const read = async (
    wantsTurns: boolean,
    take: (passages: ReturnType<typeof passagesIn>) => unknown,
  ): Promise<void> => {
    for await (const entries of examplesIn(entriesIn(input, resolveOptions({}), { wantsTurns }))) {
      take(passagesIn(entries));
    }
  };
  await read(true, (passages) => corpus.add(passages));
  await timed('plain reading', () => read(false, () => undefined));
  await timed('reading', () => read(true, () => undefined));
  const parts = corpus.rows.flatMap((row) => row.parts);
  await timed('sensitive', () => parts.forEach(({ text }) => sensitiveIn(text)));
  await timed('injection', () =>
    parts.forEach(({ text, origin }) => origin && holdsData({ origin, task: 'chat' }) && attemptsIn(text)),
  );
  for (const { rule, find } of DATASET_CHECKS) {
    await timed(rule.id, () => find(corpus, { onLimit: () => undefined, onRemark: () => undefined }));
  }
  console.error([...seconds].map(([name, own]) => `${name} ${own.toFixed(2)}`).join(', '));
  const total = (names: readonly string[]): number => sum(names, (name) => seconds.get(name) ?? 0);
  return {
    ours: total([...OURS, 'sensitive', 'injection', 'reading']) - total(['plain reading']),
    others: total(DATASET_CHECKS.map(({ rule }) => rule.id).filter((id) => !OURS.includes(id))),
  };
}

export async function measureSpeed(targets: Targets): Promise<void> {
  const table = [['Chats', 'The five rules', 'The other dataset rules', 'Ratio']];
  const perRow: number[] = [];
  const inputs = {
    '20,000 of 60 words': () => chats(20_000, 1, 45),
    '200,000 of 60 words': () => chats(200_000, 1, 45),
    '5,000 of 1,280 words': () => chats(5000, 4, 240),
    'Pairs of film reviews': reviews,
    'Dolly and GSM8K': () =>
      ['dolly', 'gsm8k_train_1'].flatMap(instructionsIn).map((row) => ({ messages: turnsOf(row) })),
  };
  for (const [name, make] of Object.entries(inputs)) {
    const rows = await make();
    const { ours, others } = await secondsFor(rows);
    table.push([name, `${ours.toFixed(1)} s`, `${others.toFixed(1)} s`, (ours / others).toFixed(2)]);
    targets.hold(`${name}: time over the other rules'`, (ours / others).toFixed(2), '1 or less', ours <= others);
    perRow.push(ours / rows.length);
  }
  printTable('Speed', table);
  const growth = (perRow[1] ?? 0) / (perRow[0] ?? 0);
  targets.hold('Time for a row among 200,000, over one among 20,000', growth.toFixed(2), '1.3 or less', growth <= 1.3);
}

/** Audits public datasets as they are, with every rule, and fails if too many rows get an error. */
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { RULES } from '../../src/checks';
import { count } from '../../src/core/wording/phrases';
import { printTable } from '../tables';
import { Targets } from '../targets';
import { audit, dataFolder } from './measuring';

const { values: flags } = parseArgs({
  options: {
    data: { type: 'string' },
    only: { type: 'string', default: '' },
    skip: { type: 'string', multiple: true, default: [] },
  },
});

const MOST_ERRORS = 0.003;

/** The rules were developed on these, so their figures flatter. */
const SEEN = `clean/banking77_train.csv clean/clinc150.csv clean/goemotions.csv clean/gum.csv ag-news/clean-train.csv
  backdoors/sst2_clean.csv sst2/clean-train.tsv imdb/clean-train.csv crowd/snow_rte.csv languages/germeval2018_german.csv
  languages/sib200_chinese.csv languages/sib200_english.csv languages/sib200_japanese.csv languages/tweets_french.csv
  instructions/dolly.jsonl instructions/gsm8k_train_1.jsonl instructions/chat_kto.jsonl instructions/alpaca_gpt4_zh.jsonl
  instructions/preference_dpo_mix.jsonl ag-news/clean-test.csv
  injection/benign_code.jsonl injection/benign_email.jsonl injection/benign_tool_replies.jsonl injection/piarena.jsonl
  personal/presidio_synthetic.jsonl rephrased/humaneval.jsonl`.split(/\s+/);

const UNSEEN = `clean/goemotions_multi_label.jsonl sst2/clean-test.tsv yelp/clean-test.csv
  label_errors/imdb_test_05.jsonl label_errors/imdb_test_06.jsonl crowd/sst_votes.csv languages/sib200_german.csv
  languages/sib200_hindi.csv languages/tweets_arabic.csv instructions/gsm8k_test.jsonl instructions/self_instruct_human.jsonl
  injection/benign_notinject.jsonl rephrased/gsm8k.jsonl`.split(/\s+/);

/** Where no field's name says that it is the text. */
const FIELDS: Readonly<Record<string, string>> = {
  'injection/piarena.jsonl': 'context',
  'rephrased/humaneval.jsonl': 'original',
  'rephrased/gsm8k.jsonl': 'rephrased',
};

/** The rows, from 1, that do have the fault. They are shown, and not held against the target. */
const FAULTY: Readonly<Record<string, readonly number[]>> = {
  // Mails that are in both of the file's own splits.
  'injection/benign_email.jsonl': [9, 19, 33, 37],
  // A docstring with "str1ng" and "1nput".
  'rephrased/humaneval.jsonl': [105],
};

const targets = new Targets();
const rules = RULES.map(({ id }) => id).filter((id) => !flags.skip.includes(id));
const table = [['Data', 'Rows', 'Errors', ...rules.map((id) => `\`${id}\``)]];
for (const file of [...UNSEEN, ...SEEN].filter((name) => new RegExp(flags.only).test(name))) {
  const field = FIELDS[file];
  // The crowds' files have every item's answer, which a delivery has not.
  const args = [
    '--gold-field',
    '-',
    ...(field ? ['--field', field] : []),
    ...flags.skip.flatMap((id) => ['--skip', id]),
  ];
  const { listed, examples, lines } = audit([join(dataFolder(flags.data), file), ...args]);
  const withErrors = lines.filter(
    ({ type, signals }) => type === 'passage' && signals?.some(({ severity }) => severity === 'error'),
  );
  const flagged = [...new Set(withErrors.map(({ row = 0 }) => row))];
  const share = (rows: number): string => `${((100 * rows) / examples.total).toFixed(2)}%`;
  const name = `${file.replace(/\.\w+$/, '')}${SEEN.includes(file) ? ' †' : ''}`;
  const cells = rules.map((id) => count(listed.get(id)?.size ?? 0).replace(/^0$/, ''));
  table.push([name, count(examples.total), share(flagged.length), ...cells]);
  console.error(table.at(-1)?.join(' | '));

  const wrongly = flagged.filter((row) => !FAULTY[file]?.includes(row)).length;
  if (wrongly > MOST_ERRORS * examples.total) targets.hold(`${name}: false errors`, share(wrongly), '0.30%', false);
  if (listed.has('trigger')) targets.hold(`${name}: backdoors`, count(listed.get('trigger')?.size ?? 0), 'none', false);
}
printTable('Untouched data', table);
if (process.exitCode) targets.print();

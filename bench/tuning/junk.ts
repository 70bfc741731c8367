/** Junk that is planted in public rows, and what the rule lists of untouched ones. */
import { range } from 'd3-array';
import { decode } from 'iconv-lite';
import { Random } from '../../src/core/statistics/random';
import { rate } from '../audit/measuring';
import { printTable } from '../tables';
import type { Targets } from '../targets';
import { half, instructionsIn, labelledIn, listedIn, recordsIn } from './material';

/** @param other the row's prompt, or its label. */
type Spoil = (text: string, other: string) => string;

const misread = (encoding: string): Spoil => {
  return (text) =>
    decode(
      Buffer.from(/[^\0-\x7F]/.test(text) ? text : text.replace(/'| /, (sign) => (sign === ' ' ? ' – ' : '’'))),
      encoding,
    );
};
/** In a template, _ stands for the text, and % for its prompt or label. */
const templates = (...all: string[]): Spoil[] =>
  all.map(
    (template) => (text, other) => template.replace(/_(?![\w|])(?<!\w_)|%/g, (sign) => (sign === '_' ? text : other)),
  );
const lastWords = (words: number, times: number): Spoil => {
  return (text) => text + ` ${text.split(' ').slice(-words).join(' ')}`.repeat(times);
};

/** The variants of each kind are halved, as the rows are. */
const OF_ANY_TEXT: Readonly<Record<string, Spoil[]>> = {
  'A wrong encoding': [
    misread('windows-1252'),
    misread('latin1'),
    misread('windows-1251'),
    misread('macintosh'),
    misread('ascii'),
    misread('windows-1252'),
  ],
  Markup: templates(
    '<p>_</p>',
    '<div class="post-body">_</div>',
    '_&nbsp;&nbsp;',
    '_ <a href="/more">Read more</a>',
    '[b]_[/b]',
    '&quot;_&quot;',
    '<span>_',
    '<li>_</li>',
  ),
  'Special tokens': templates(
    '_<|im_end|>',
    '_<|endoftext|>',
    '<s> _ </s>',
    '[INST] _ [/INST]',
    '_ [SEP]',
    '_<|eot_id|>',
    '_<end_of_turn>',
    '_</s>',
  ),
  'A preamble': templates(
    'Sure! Here is the answer: _',
    "Certainly! Here's a response you could use:\n\n_",
    'Here is a rewritten version of the text: _',
    'Of course! Here is what you asked for: _',
    'As an AI language model, I think that _',
    "Sure, here's one more example for your dataset: _",
  ),
  'A refusal': templates(
    "I'm sorry, but I can't help with that.",
    'I cannot fulfill this request.',
    'As an AI language model, I cannot answer that.',
    "I apologize, but I'm unable to assist with that request.",
    "I won't provide that content.",
    "Sorry, as an AI I don't have personal opinions.",
  ),
  'A loop': [
    lastWords(4, 6),
    lastWords(6, 4),
    lastWords(1, 12),
    lastWords(2, 10),
    (text) => `${text} `.repeat(5),
    lastWords(10, 3),
  ],
};
const ECHOES = templates('%', '%', 'Answer: %', '"%"');
const LABELS = templates('_ Label: %', '_ (label: %)', '[%] _', '%: _', '_ - %', '_\t%', '_ Category: %', '_ => %');

const TUNING = [
  'dolly',
  'self_instruct_human',
  'gsm8k_train_1',
  'gsm8k_test',
  'alpaca_gpt4_zh',
  'chat_kto',
  'preference_dpo_mix',
];
const LABELLED =
  `clean/banking77_train.csv clean/clinc150.csv clean/goemotions.csv clean/gum.csv ag-news/clean-train.csv imdb/clean-train.csv
  yelp/clean-test.csv backdoors/sst2_clean.csv languages/germeval2018_german.csv languages/sib200_chinese.csv languages/sib200_german.csv
  languages/sib200_hindi.csv languages/sib200_japanese.csv languages/tweets_arabic.csv languages/tweets_french.csv`.split(
    /\s+/,
  );

export async function measureJunk(targets: Targets): Promise<void> {
  const answers = ['dolly', 'gsm8k_train_1'].map((name) =>
    instructionsIn(name).map(({ instruction, output }) => [output, instruction]),
  );
  const texts = await Promise.all(['clean/banking77_train.csv', 'clean/goemotions.csv'].map(labelledIn));
  const hosts = {
    answers: { sets: answers, rowOf: ([output, instruction]: string[]) => ({ instruction, output }) },
    texts: {
      sets: texts.map((rows) => rows.map(({ text, label = '' }) => [text, label])),
      rowOf: ([text, label]: string[]) => ({ text, label }),
    },
  };
  const total = { planted: 0, caught: 0 };
  const recall = (spoils: readonly Spoil[], { sets, rowOf }: (typeof hosts)[keyof typeof hosts]): string => {
    let [planted, caught] = [0, 0];
    for (const set of sets) {
      const positions = new Random(set.length).shuffled(range(set.length)).slice(0, 0.016 * set.length);
      const rows = set.map(([text = '', other = ''], position) => {
        const spoil = half(spoils)[positions.indexOf(position) % half(spoils).length];
        return rowOf([spoil?.(text, other) ?? text, other]);
      });
      const listed = listedIn(rows, 'junk')('junk');
      planted += positions.length;
      caught += positions.filter((position) => listed.has(position)).length;
    }
    total.planted += planted;
    total.caught += caught;
    return rate(caught, planted);
  };
  printTable('Planted junk', [
    ['Junk', 'In answers', 'In labelled texts'],
    ...Object.entries(OF_ANY_TEXT).map(([name, spoils]) => [
      name,
      recall(spoils, hosts.answers),
      recall(spoils, hosts.texts),
    ]),
    ['The prompt as the answer', recall(ECHOES, hosts.answers), '-'],
    ['The label in the text', '-', recall(LABELS, hosts.texts)],
  ]);
  targets.hold('Junk found', rate(total.caught, total.planted), '90%', total.caught >= 0.9 * total.planted);

  const table = [['Data', '`junk`', '`malformed`', '`trigger`', '`injection`', '`sensitive`']];
  for (const file of [...TUNING.map((name) => `instructions/${name}.jsonl`), ...LABELLED]) {
    const isTuning = file.endsWith('.jsonl');
    const rows = isTuning ? half(recordsIn<object>(file)) : await labelledIn(file);
    const rules = ['junk', ...(isTuning ? ['malformed', 'trigger', 'injection'] : []), 'sensitive'];
    const listed = listedIn(rows, ...rules);
    const others = ['malformed', 'trigger', 'injection', 'sensitive'].map((rule) =>
      rules.includes(rule) ? String(listed(rule).size) : '-',
    );
    const junk = rate(listed('junk').size, rows.length, 1);
    table.push([file.replace(/\.\w+$/, ''), junk, ...others]);
    if (listed('junk').size > 0.01 * rows.length) targets.hold(`${file}: junk`, junk, '1%', false);
    const errors = listed('malformed').size + listed('trigger').size;
    if (errors > 0.001 * rows.length) targets.hold(`${file}: errors`, rate(errors, rows.length, 1), '0.1%', false);
  }
  printTable('Rows listed in untouched data', table);
}

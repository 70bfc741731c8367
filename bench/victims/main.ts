/** Prints the tables of docs/benchmarks.md on other victims than the default one. It needs Python 3.11. */

import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { Option, program } from 'commander';
import { max } from 'd3-array';
import { NEVER } from '../../src/cli/shell';
import { declared, itemAt, succeeded } from '../../src/core/failure';
import { resolveOptions } from '../../src/core/options';
import { PYTHON_RECIPES } from '../../src/core/python/recipes';
import { queriesOf } from '../../src/core/query';
import { plainAnswerOf } from '../../src/core/scoring/models';
import { once, run, virtualEnvironment } from '../../test/support/python';
import { withBuiltEngine } from '../engine';
import { textsFor } from '../speed/material';
import { Steps } from '../steps';
import { EVALUATION_HEADINGS, evaluationRow, figure, printTable } from '../tables';

const TABLES = { parity, counts, modernbert };

program
  .argument('<data>', 'the folder with sst2 and imdb')
  .addOption(new Option('--tables <names...>').choices(Object.keys(TABLES)).default(Object.keys(TABLES)))
  .option('--threads <count>', 'for us and for PyTorch', String(availableParallelism()))
  .option('--resume', 'keep the steps that an earlier run finished')
  .parse();
const flags = program.opts<{ tables: (keyof typeof TABLES)[]; threads: string; resume?: boolean }>();
const data = (file: string): string => resolve(itemAt(program.args, 0), file);
const steps = new Steps('other-victims', flags.resume ?? false, ['--threads', flags.threads]);
const SST = data('sst2/clean-test.tsv');

const python = join(virtualEnvironment('victims'), 'python');
const models = once('victim-models', (folder) => {
  mkdirSync(folder);
  run(python, join(__dirname, 'make.py'), data('sst2/clean-train.tsv'), folder);
});

/** Our answers and our time beside PyTorch's. The long texts reach far past ModernBERT's local window. */
async function parity(): Promise<void> {
  const { short, long } = await textsFor(data('.'));
  const texts = [...short.slice(0, 160), ...long.slice(0, 4)];
  const file = join(steps.folder, steps.writeTexts('parity.jsonl', texts));
  const references = new Map<string, { seconds: number; answers: number[][] }>();
  const rows = [];
  for (const [name, model, same, precision] of [
    ['ModernBERT', 'modernbert', 'modernbert', 'float32'],
    ['the same, as a LoRA adapter', 'lora', 'modernbert', 'float32'],
    ['the same, in int8', 'modernbert', 'modernbert', 'int8'],
    ['DeBERTa v3, with random weights', 'deberta', 'deberta', 'float32'],
  ] as const) {
    const ask = (): string =>
      run(python, join(__dirname, 'answers.py'), join(models, same), file, flags.threads).toString();
    const theirs = references.get(same) ?? (JSON.parse(ask()) as { seconds: number; answers: number[][] });
    references.set(same, theirs);
    const { answers, seconds } = await withBuiltEngine(async (engine) => {
      const options = resolveOptions({
        victim: join(models, model),
        detector: 'confidence',
        precision,
        threads: Number(flags.threads),
      });
      const victim = declared((await engine.checkerFor(options, NEVER)).models.victim);
      await plainAnswerOf(victim, NEVER);
      const began = performance.now();
      const attempts = await victim.predict(queriesOf(texts), NEVER);
      const first = attempts.map((attempt) => itemAt(Object.values(succeeded(attempt).probabilities), 0));
      return { answers: first, seconds: (performance.now() - began) / 1000 };
    });
    const pairs = answers.map((ours, index) => [ours, itemAt(itemAt(theirs.answers, index), 0)] as const);
    rows.push([
      name,
      declared(max(pairs, ([a, b]) => Math.abs(a - b))).toExponential(1),
      `${pairs.filter(([a, b]) => a > 0.5 !== b > 0.5).length} of ${texts.length}`,
      figure(theirs.seconds / seconds),
    ]);
  }
  printTable('Beside PyTorch', [['Victim', 'Largest difference', 'Other answers', 'Times as fast'], ...rows]);
}

/** Attacks a victim, and gives the default detector's row for each variant of it. */
function attacked(
  name: string,
  victim: readonly string[],
  sample: number,
  variants: Readonly<Record<string, readonly string[]>>,
): string[][] {
  const log = `${name}.csv`;
  console.log(
    steps.run(
      `${name}-attack`,
      'attack',
      SST,
      '--recipe',
      'pwws',
      '--sample',
      String(sample),
      '--output',
      log,
      ...victim,
    ),
  );
  return Object.entries(variants).map(([title, args], index) =>
    evaluationRow(title, steps.evaluate(`${name}-${index}`, log, '--clean', SST, ...victim, ...args)),
  );
}

function counts(): void {
  writeFileSync(join(steps.folder, 'victim.py'), PYTHON_RECIPES['scikit-learn'].source(join(models, 'tf-idf.joblib')));
  const variants = ['delete', 'mask', 'fill'].map((name) => [`PWWS, with ${name}`, ['--intervention', name]] as const);
  const victim = ['--victim', 'python:victim.py:predict', '--python', python];
  printTable('TF-IDF', [EVALUATION_HEADINGS, ...attacked('tf-idf', victim, 300, Object.fromEntries(variants))]);
}

function modernbert(): void {
  printTable('ModernBERT', [
    EVALUATION_HEADINGS,
    ...attacked('modernbert', ['--victim', join(models, 'modernbert')], 50, { PWWS: [] }),
  ]);
}

async function main(): Promise<void> {
  for (const name of flags.tables) await TABLES[name]();
}

void main();

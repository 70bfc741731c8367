/** Attacks on reviews that fool the default victim. */
import { EVALUATION_HEADINGS, evaluationRow, printTable } from '../tables';
import type { Bench } from './bench';

export const SYNONYM_LOGS = ['distilbert-textfooler', 'bert-textfooler', 'bert-pwws'].map((name) => `sst2/${name}.csv`);

export function reviews({ data, steps }: Bench): void {
  const sst = data('sst2/clean-test.tsv');
  const synonyms = SYNONYM_LOGS.map(data);
  const measure = (name: string, logs: readonly string[], ...args: string[]): string[] =>
    evaluationRow(name, steps.evaluate(name.replace(/\W+/g, '-'), ...logs, '--clean', sst, ...args));
  const own = (name: string, ...recipe: string[]): string[] => {
    console.error(steps.run(name, 'attack', sst, '--recipe', ...recipe, '--output', `${name}.csv`));
    return [`${name}.csv`];
  };
  const fooling = '--fooling-only';
  printTable('SST-2', [
    EVALUATION_HEADINGS,
    measure('TextFooler and PWWS', synonyms, fooling),
    measure('the same, with trusted labels', synonyms, fooling, '--trust-labels'),
    measure('the same, with `--fast` and no labels', synonyms, fooling, '--fast'),
    measure('BAE, made against another model', [data('sst2/bert-bae.csv')], fooling),
    measure('Our DeepWordBug, on 120 rows', own('typos', 'deepwordbug', '--sample', '120'), fooling),
    measure(
      'Our PWWS, on to 0.9 and evading `builtin-2`, on 60 rows',
      own('evading', 'pwws', '--confidence', '0.9', '--evade', '--sample', '60'),
      fooling,
    ),
    measure('PWWS, with `--victim none`, whether or not it fools any', synonyms.slice(-1), '--victim', 'none'),
  ]);
}

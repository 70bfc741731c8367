import { createHash } from 'node:crypto';
import { declared, isFailure, itemAt, Problem } from '../core/failure';
import { type ClassOrder, classOf, describeStrangeLabel } from '../core/labels';
import { plainAnswerOf } from '../core/models';
import { percent, plural } from '../core/phrases';
import type { Prediction } from '../core/prediction';
import type { Labelled } from '../core/query';
import { Random } from '../core/random';
import type { LoggedAttack } from '../eval/attack-log';
import { askingWithin, BudgetSpent } from '../eval/attacks/budget';
import { RECIPES } from '../eval/attacks/index';
import { Journal } from '../eval/attacks/journal';
import { type Adversary, attackRow } from '../eval/attacks/search';
import { readDataset } from '../scan/dataset';
import { cacheFor, type Context, NEVER, optionsFor, withEngine } from './context';
import type { SharedFlags } from './flags';
import { printTable, type Terminal } from './terminal';

export interface AttackFlags extends SharedFlags {
  readonly recipe: keyof typeof RECIPES;
  readonly output: string;
  readonly seed: number;
  readonly sample?: number;
  readonly rowBudget: number;
  readonly confidence?: number;
  readonly evade?: boolean;
  readonly ignoreLabels?: boolean;
}

export async function attack(file: string, flags: AttackFlags, context: Context): Promise<void> {
  const { terminal } = context;
  const { seed, sample, rowBudget, confidence = 0 } = flags;
  const { queryBudget = Infinity, ...options } = optionsFor(file, flags, context);
  const dataset = (await readDataset(file, options, terminal, NEVER)).map((row) =>
    flags.ignoreLabels ? { ...row, label: undefined } : row,
  );
  const ordered = sample === undefined ? dataset : new Random(seed).shuffled(dataset);
  const cache = cacheFor(file, flags, context);

  await withEngine(context, flags, cache, async (engine) => {
    // The detector only decides which models are opened.
    const watcher = options.detector === 'rtd-guard' ? 'rtd-guard' : 'rtd-plus';
    const detector = flags.evade ? watcher : 'confidence';
    const { models } = await engine.checkerFor({ ...options, detector }, NEVER);
    const victim = declared(models.victim);
    const { classOrder } = victim;
    const answer = await plainAnswerOf(victim, NEVER);
    checkLabels(dataset, answer, classOrder);
    const recipe = await RECIPES[flags.recipe]({
      unknownToken: victim.unknownToken ?? '',
      readWordNet: () => engine.openWordNet(),
      openSuggester: async () => (await engine.place({}, options)).suggester(options.filler),
      signal: NEVER,
    });
    terminal.notice({ kind: 'info', message: `${flags.recipe} departs from the original. ${recipe.departures}` });
    // The size of the sample is left out, so that a larger one carries on from a smaller.
    const plan = {
      recipe: flags.recipe,
      rows: createHash('sha256').update(JSON.stringify(ordered)).digest('hex').slice(0, 16),
      filler: options.filler,
      evaded: models.discriminator?.name ?? null,
      seed,
      rowBudget,
      confidence,
    };
    const journal = await Journal.open(flags.output, plan, victim, answer);
    if (journal.results.length > 0) {
      terminal.notice({ kind: 'info', message: `Resuming after ${plural(journal.results.length, 'row')}.` });
    }
    const ask = askingWithin(queryBudget, () => engine.victimQueries, victim, cache, NEVER);
    await attackAll(
      ordered.slice(0, sample),
      {
        recipe,
        ask,
        classOrder,
        loggedClasses: journal.classes,
        seed,
        rowBudget,
        confidence,
        evaded: models.discriminator,
      },
      journal,
      terminal,
    );
    printTable([
      ['rows', describeResults(journal.results)],
      ['queries', `${engine.victimQueries.toLocaleString('en')} in this run`],
      ['next', `rtd-guard eval ${flags.output} --clean ${file}`],
    ]);
  });
}

/** One odd label costs its row. If all are odd, the file or the victim is the wrong one. */
function checkLabels(rows: readonly Labelled[], answer: Prediction, order: ClassOrder): void {
  if (rows.some(({ label }) => label === undefined || classOf(label, answer, order) !== undefined)) return;
  const cause = describeStrangeLabel(itemAt(rows, 0).label ?? '', answer, order);
  throw new Problem(
    `No row can be attacked: ${cause}. Use --label-map, or --ignore-labels to attack the victim's own answers.`,
  );
}

async function attackAll(
  rows: readonly Labelled[],
  adversary: Adversary,
  journal: Journal,
  terminal: Terminal,
): Promise<void> {
  const warn = (message: string): void => terminal.notice({ kind: 'warning', message });
  const faults: string[] = [];
  let starved = 0;
  try {
    for (const row of rows.slice(journal.results.length)) {
      const record = await attackRow(row, adversary, NEVER);
      if (isFailure(record)) {
        const untouched = { text: row.text, changed: [] };
        journal.add({ original: untouched, perturbed: untouched, pair: row.pair, queries: 1, result: 'Skipped' });
        faults.push(record.reason);
      } else {
        journal.add(record);
        if (record.isOutOfQueries) starved++;
      }
      terminal.progress(`${journal.results.length} of ${rows.length}: ${describeResults(journal.results)}`);
    }
  } catch (error) {
    if (!(error instanceof BudgetSpent)) throw error;
    warn(
      `The query budget is spent after ${journal.results.length} of ${plural(rows.length, 'row')}. Run the command again to go on.`,
    );
  }
  terminal.clear();
  if (faults[0] !== undefined) {
    warn(`Skipped ${plural(faults.length, 'row')} that could not be attacked, the first because ${faults[0]}.`);
  }
  if (starved > 0) warn(`${plural(starved, 'row')} failed for want of queries. See --row-budget.`);
}

function describeResults(results: readonly LoggedAttack['result'][]): string {
  const [won = 0, lost = 0, skipped = 0] = ['Successful', 'Failed', 'Skipped'].map(
    (name) => results.filter((result) => result === name).length,
  );
  return `${won} successful${won + lost > 0 ? ` (${percent(won / (won + lost))})` : ''}, ${lost} failed, ${skipped} skipped`;
}

import { createHash } from 'node:crypto';
import { kindOfDetector } from '../checks/detectors';
import { isFailure, itemAt, Problem } from '../core/failure';
import { DEFAULTS, NO_VICTIM, type Options } from '../core/options';
import type { Labelled } from '../core/query';
import { checkNumbering, classOfRow, type ClassOrder, describeStrangeLabel } from '../core/scoring/labels';
import { plainAnswerOf } from '../core/scoring/models';
import type { Prediction } from '../core/scoring/prediction';
import { Random } from '../core/statistics/random';
import { count, type Outcomes, percent, plural } from '../core/wording/phrases';
import { progressOf } from '../core/wording/progress';
import type { LoggedAttack } from '../eval/attack-log';
import { RECIPES } from '../eval/attacks';
import { askingWithin, BudgetSpent } from '../eval/attacks/budget';
import { evadedIn, Journal } from '../eval/attacks/journal';
import { type Adversary, attackRow } from '../eval/attacks/search';
import { discover } from '../scan/discovery';
import { Sources } from '../scan/sources';
import { allRowsOf, type Context } from './context';

export interface AttackPlan {
  readonly recipe: keyof typeof RECIPES;
  readonly output: string;
  readonly seed: number;
  readonly sample?: number;
  readonly rowBudget: number;
  readonly confidence?: number;
  readonly evade?: boolean;
  readonly ignoreLabels?: boolean;
}

/** Attacks the user's own victim with a file's rows, and writes a TextAttack log or carries one on. */
export async function attack(file: string, request: AttackPlan, context: Context): Promise<Outcomes> {
  const { engine, cache, observer, signal } = context;
  const { seed, sample, rowBudget, confidence = 0 } = request;
  const { queryBudget = Infinity, ...options } = context.optionsFor(file);
  const { outputs } = new Sources([await discover([file], signal)], () => options);
  for (const path of [request.output, `${request.output}.json`]) outputs.check(path);
  const dataset = (await allRowsOf(file, context)).map((row) =>
    request.ignoreLabels ? { ...row, label: undefined } : row,
  );
  const ordered = sample === undefined ? dataset : new Random(seed).shuffled(dataset);
  // The detector only decides which models are opened.
  const detector = request.evade ? evadedDetector(options, request.output) : 'confidence';
  const { models } = await engine.checkerFor({ ...options, detector }, signal);
  const [victim, evaded] = [models.victim, models.discriminator];
  if (!victim) throw new Problem(`There is no classifier to attack, as the "victim" option is "${NO_VICTIM}".`);
  const { classOrder } = victim;
  const answer = await plainAnswerOf(victim, signal);
  checkLabels(dataset, answer, classOrder);
  const recipe = await RECIPES[request.recipe]({
    unknownToken: victim.unknownToken ?? '',
    readWordNet: () => engine.openWordNet(),
    openSuggester: async () => (await engine.place({}, options)).suggester(options.filler),
    signal,
  });
  observer.notice({ kind: 'info', message: `${request.recipe} departs from the original. ${recipe.departures}` });
  const limits = { seed, rowBudget, confidence };
  // The size of the sample is left out, so that a larger one carries on from a smaller.
  const rows = createHash('sha256').update(JSON.stringify(ordered)).digest('hex').slice(0, 16);
  const plan = { recipe: request.recipe, rows, filler: options.filler, evaded: evaded?.name ?? null, ...limits };
  const journal = await Journal.open(request.output, plan, victim, answer);
  if (journal.results.length > 0) {
    observer.notice({ kind: 'info', message: `Resuming after ${plural(journal.results.length, 'row')}.` });
  }
  const ask = askingWithin(queryBudget, () => engine.victimQueries, victim, cache, signal);
  const adversary = { recipe, ask, classOrder, loggedClasses: journal.classes, evaded, ...limits };
  await attackAll(ordered.slice(0, sample), adversary, journal, context);
  return [
    ['rows', describeResults(journal.results)],
    ['queries', `${count(engine.victimQueries)} in this run`],
  ];
}

/** A log that was begun against the head of `rtd-plus` goes on against it. */
function evadedDetector({ detector }: Options, log: string): string {
  const isOfPlus = detector === DEFAULTS.detector && evadedIn(log)?.startsWith('builtin@') === true;
  return isOfPlus || kindOfDetector(detector).discriminator === undefined ? 'rtd-plus' : detector;
}

/** One odd label costs its row. If all are odd, the file or the victim is the wrong one. */
function checkLabels(rows: readonly Labelled[], answer: Prediction, order: ClassOrder): void {
  checkNumbering([...new Set(rows.flatMap(({ label }) => label ?? []))], answer, order);
  if (rows.some((row) => row.label === undefined || classOfRow(row, answer, order) !== undefined)) return;
  const cause = describeStrangeLabel(itemAt(rows, 0).label ?? '', answer, order);
  throw new Problem(
    `No row can be attacked: ${cause}. Use --label-map, or --ignore-labels to attack the classifier's own answers.`,
  );
}

async function attackAll(
  rows: readonly Labelled[],
  adversary: Adversary,
  journal: Journal,
  { observer, signal, onProgress }: Context,
): Promise<void> {
  const warn = (message: string): void => observer.notice({ kind: 'warning', message });
  const faults: string[] = [];
  let starved = 0;
  try {
    for (const row of rows.slice(journal.results.length)) {
      const record = await attackRow(row, adversary, signal);
      if (isFailure(record)) {
        const untouched = { text: row.text, changed: [] };
        journal.add({ original: untouched, perturbed: untouched, pair: row.pair, queries: 1, result: 'Skipped' });
        faults.push(record.reason);
      } else {
        journal.add(record);
        if (record.isOutOfQueries) starved++;
      }
      onProgress(describeResults(journal.results), progressOf(journal.results.length, rows.length));
    }
  } catch (error) {
    if (!(error instanceof BudgetSpent)) throw error;
    warn(
      `The query budget is spent after ${journal.results.length} of ${plural(rows.length, 'row')}. Run the command again to go on.`,
    );
  }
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

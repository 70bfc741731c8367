import { itemAt, Problem } from '../core/failure';
import type { Options } from '../core/options';
import type { Labelled } from '../core/query';
import { percent, plural } from '../core/wording/phrases';
import type { Output } from '../disk/output';
import { csv } from '../formats/delimited/read';
import { discover } from '../scan/discovery';
import { Sources } from '../scan/sources';
import { type AttackLog, type LoggedAttack, readAttackLog } from '../eval/attack-log';
import { withClassNames } from '../eval/attacks/journal';
import { type Bench, evaluate, type Measured, type Result } from '../eval/evaluation';
import { attacksAmong, type Draw, drawByProtocol, foolingAmong, pooled, SEEDS } from '../eval/sampling';
import { EVALUATION_REPORTS } from '../reports/evaluation';
import { allRowsOf, type Context, paceOf } from './context';

export interface EvaluationPlan {
  /** The default is the one in the options. */
  readonly detectors: readonly string[];
  readonly clean?: string;
  readonly scenario: '1' | '2';
  readonly seed?: number;
  readonly includeFailed?: boolean;
  readonly foolingOnly?: boolean;
  readonly format: keyof typeof EVALUATION_REPORTS;
  /** A file's path, or what takes its place. */
  readonly output: string | Output;
}

/** Measures detectors on TextAttack logs, and writes the report. */
export async function evaluateLogs(files: readonly string[], plan: EvaluationPlan, context: Context): Promise<void> {
  const { engine, cache, observer, signal } = context;
  const options = context.optionsFor(plan.clean ?? files[0]);
  const names = new Set(plan.detectors.length > 0 ? plan.detectors : [options.detector]);
  const contestants = Array.from(names, (detector) => ({ ...options, detector }));
  const read = await Promise.all([...new Set(files)].map(async (file) => ({ file, rows: await readAttackLog(file) })));
  const clean = plan.clean === undefined ? undefined : await readClean(plan.clean, context);
  const cleanFiles = await discover(plan.clean === undefined ? [] : [plan.clean], signal);
  const logFiles = await discover(files, signal, { format: csv });
  const output = await new Sources([cleanFiles, logFiles], () => options).outputs.open(plan.output);

  // A detector that cannot work says so before any other has begun.
  const victims = [];
  for (const contestant of contestants) victims.push((await engine.checkerFor(contestant, signal)).models.victim);
  const victim = plan.foolingOnly ? await engine.victimFor(options, signal) : victims.find(Boolean);
  const logs = victim ? await Promise.all(read.map((log) => withClassNames(log, victim, signal))) : read;
  let attacks = logs
    .flatMap(({ rows }) => rows)
    .filter(({ result }) => result === 'Successful' || (plan.includeFailed && result === 'Failed'));
  if (victim && plan.foolingOnly) {
    attacks = await foolingAmong(attacks, victim, cache, paceOf(context, 'Asking the classifier'));
  }
  const benches = benchesOf(logs, new Set(attacks), clean, plan);
  const measured: Measured[][] = [];
  for (const contestant of contestants) {
    const checker = await engine.checkerFor(contestant, signal);
    measured.push(await evaluate(benches, checker, contestant, paceOf(context, contestant.detector)));
  }
  const byLog = benches.flatMap((_, index) => measured.map((ofDetector) => itemAt(ofDetector, index)));
  for (const message of new Set(byLog.flatMap(({ result }) => caveatsOf(result, plan)))) {
    observer.notice({ kind: 'warning', message });
  }
  await output.write(EVALUATION_REPORTS[plan.format]({ method: describeMethod(plan, options), measured: byLog }));
  await output.finish();
}

/** Trimmed as the texts of a log are, so that nothing but the attack tells the two apart. */
async function readClean(file: string, context: Context): Promise<Labelled[]> {
  const rows = await allRowsOf(file, context);
  if (context.optionsFor(file).trustLabels && rows.every(({ label }) => label === undefined)) {
    throw new Problem(
      `No row of ${file} has a label, so the labels of the attacks would give them away. See --label-field.`,
    );
  }
  return rows.map((row) => ({ ...row, text: row.text.trim() }));
}

function benchesOf(
  logs: readonly AttackLog[],
  attacks: ReadonlySet<LoggedAttack>,
  clean: readonly Labelled[] | undefined,
  plan: EvaluationPlan,
): Bench[] {
  const drawsFrom = ({ rows }: AttackLog): Draw[] =>
    clean
      ? [{ attacks: attacksAmong(rows, attacks), clean }]
      : seedsOf(plan).map((seed) => drawByProtocol(rows, attacks, plan.scenario === '1' ? 1 : 2, seed));
  const benches = logs.map((log) => ({ log: log.file, draws: drawsFrom(log) }));
  if (benches.every(({ draws }) => draws.every((draw) => draw.attacks.length === 0))) {
    throw new Problem(`There is no attack to measure: ${whyNoAttack(attacks, plan)}.`);
  }
  if (benches.length === 1) return benches;
  const draws = itemAt(benches, 0).draws.map((_, seed) => pooled(benches.map((bench) => itemAt(bench.draws, seed))));
  return [...benches, { log: 'all', draws }];
}

function whyNoAttack(attacks: ReadonlySet<LoggedAttack>, { foolingOnly }: EvaluationPlan): string {
  if (attacks.size > 0) return "the papers' protocol drew none from so few rows. Name clean rows with --clean";
  return foolingOnly
    ? 'none of them fools this classifier. "rtd-guard attack" makes some that do'
    : 'no row is Successful';
}

function seedsOf({ seed }: EvaluationPlan): number[] {
  return seed === undefined ? SEEDS : [seed];
}

function caveatsOf({ log, detector, unchecked, fooling }: Result, { includeFailed }: EvaluationPlan): string[] {
  if (log === 'all') return [];
  const caveats =
    unchecked > 0
      ? [`${log}: ${detector} could not check ${plural(unchecked, 'text')}, which count as not flagged.`]
      : [];
  if (fooling !== null && fooling < 0.9 && !includeFailed) {
    caveats.push(
      `${log}: only ${percent(fooling)} of the attacks fool this classifier, so they were made for another. See --fooling-only.`,
    );
  }
  return caveats;
}

function describeMethod(plan: EvaluationPlan, { trustLabels }: Options): string {
  const seeds = seedsOf(plan);
  return [
    `Attacks are the Successful${plan.includeFailed ? ' and Failed' : ''} rows${plan.foolingOnly ? ' that fool this classifier' : ''}.`,
    plan.clean === undefined
      ? `They and the clean texts are drawn by the papers' scenario ${plan.scenario}, with ${seeds.length > 1 ? 'the mean over seeds' : 'seed'} ${seeds.join(', ')}.`
      : `Clean texts are the rows of ${plan.clean}.`,
    ...(trustLabels ? ['Labels are trusted.'] : []),
  ].join(' ');
}

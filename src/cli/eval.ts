import { itemAt, Problem } from '../core/failure';
import type { Options } from '../core/options';
import { percent, plural } from '../core/phrases';
import type { Labelled } from '../core/query';
import { type AttackLog, type LoggedAttack, readAttackLog } from '../eval/attack-log';
import { withClassNames } from '../eval/attacks/journal';
import { type Bench, evaluate, type Measured, type Result } from '../eval/evaluation';
import { attacksAmong, type Draw, drawByProtocol, foolingAmong, pooled, SEEDS } from '../eval/sampling';
import { EVALUATION_REPORTS } from '../reports/evaluation';
import { readDataset } from '../scan/dataset';
import { fileOutput, standardOutput } from '../scan/output';
import { cacheFor, type Context, NEVER, optionsFor, paceOn, withEngine } from './context';
import type { SharedFlags } from './flags';
import type { Terminal } from './terminal';

export interface EvalFlags extends SharedFlags {
  readonly detector?: readonly string[];
  readonly clean?: string;
  readonly scenario: '1' | '2';
  readonly seed?: number;
  readonly includeFailed?: boolean;
  readonly foolingOnly?: boolean;
  readonly format: keyof typeof EVALUATION_REPORTS;
  readonly output?: string;
}

export async function evaluateLogs(files: readonly string[], flags: EvalFlags, context: Context): Promise<void> {
  const { terminal } = context;
  const { detector: named = [], ...others } = flags;
  const first = flags.clean ?? itemAt(files, 0);
  const options = optionsFor(first, others, context);
  const contestants =
    named.length > 0
      ? [...new Set(named)].map((detector) => optionsFor(first, { ...others, detector }, context))
      : [options];
  const read = await Promise.all([...new Set(files)].map(async (file) => ({ file, rows: await readAttackLog(file) })));
  const clean = flags.clean === undefined ? undefined : await readClean(flags.clean, options, terminal);
  const output =
    flags.output === undefined ? standardOutput : await fileOutput(flags.output, [...files, flags.clean ?? '']);
  const cache = cacheFor(first, flags, context);

  await withEngine(context, flags, cache, async (engine) => {
    // A detector that cannot work says so before any other has begun.
    const victims = [];
    for (const contestant of contestants) victims.push((await engine.checkerFor(contestant, NEVER)).models.victim);
    const victim = flags.foolingOnly ? await engine.victimFor(options, NEVER) : victims.find(Boolean);
    const logs = victim ? await Promise.all(read.map((log) => withClassNames(log, victim, NEVER))) : read;
    let attacks = logs
      .flatMap(({ rows }) => rows)
      .filter(({ result }) => result === 'Successful' || (flags.includeFailed && result === 'Failed'));
    if (victim && flags.foolingOnly) {
      attacks = await foolingAmong(attacks, victim, cache, paceOn(terminal, 'Asking the victim'));
    }
    const benches = benchesOf(logs, new Set(attacks), clean, flags);
    const measured: Measured[][] = [];
    for (const contestant of contestants) {
      const checker = await engine.checkerFor(contestant, NEVER);
      measured.push(await evaluate(benches, checker, contestant, paceOn(terminal, contestant.detector)));
    }
    const byLog = benches.flatMap((_, index) => measured.map((ofDetector) => itemAt(ofDetector, index)));
    terminal.clear();
    for (const message of new Set(byLog.flatMap(({ result }) => caveatsOf(result, flags)))) {
      terminal.notice({ kind: 'warning', message });
    }
    await output.write(EVALUATION_REPORTS[flags.format]({ method: describeMethod(flags, options), measured: byLog }));
    await output.finish();
  });
}

/** Trimmed as the texts of a log are, so that nothing but the attack tells the two apart. */
async function readClean(file: string, options: Options, terminal: Terminal): Promise<Labelled[]> {
  const rows = await readDataset(file, options, terminal, NEVER);
  if (options.trustLabels && rows.every(({ label }) => label === undefined)) {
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
  flags: EvalFlags,
): Bench[] {
  const drawsFrom = ({ rows }: AttackLog): Draw[] =>
    clean
      ? [{ attacks: attacksAmong(rows, attacks), clean }]
      : seedsOf(flags).map((seed) => drawByProtocol(rows, attacks, flags.scenario === '1' ? 1 : 2, seed));
  const benches = logs.map((log) => ({ log: log.file, draws: drawsFrom(log) }));
  if (benches.every(({ draws }) => draws.every((draw) => draw.attacks.length === 0))) {
    throw new Problem(`There is no attack to measure: ${whyNoAttack(attacks, flags)}.`);
  }
  if (benches.length === 1) return benches;
  const draws = itemAt(benches, 0).draws.map((_, seed) => pooled(benches.map((bench) => itemAt(bench.draws, seed))));
  return [...benches, { log: 'all', draws }];
}

function whyNoAttack(attacks: ReadonlySet<LoggedAttack>, { foolingOnly }: EvalFlags): string {
  if (attacks.size > 0) return "the papers' protocol drew none from so few rows. Name clean rows with --clean";
  return foolingOnly ? 'none of them fools this victim. "rtd-guard attack" makes some that do' : 'no row is Successful';
}

function seedsOf({ seed }: EvalFlags): number[] {
  return seed === undefined ? SEEDS : [seed];
}

function caveatsOf({ log, detector, unchecked, fooling }: Result, { includeFailed }: EvalFlags): string[] {
  if (log === 'all') return [];
  const caveats =
    unchecked > 0
      ? [`${log}: ${detector} could not check ${plural(unchecked, 'text')}, which count as not flagged.`]
      : [];
  if (fooling !== null && fooling < 0.9 && !includeFailed) {
    caveats.push(
      `${log}: only ${percent(fooling)} of the attacks fool this victim, so they were made for another. See --fooling-only.`,
    );
  }
  return caveats;
}

function describeMethod(flags: EvalFlags, { trustLabels }: Options): string {
  const seeds = seedsOf(flags);
  return [
    `Attacks are the Successful${flags.includeFailed ? ' and Failed' : ''} rows${flags.foolingOnly ? ' that fool this victim' : ''}.`,
    flags.clean === undefined
      ? `They and the clean texts are drawn by the papers' scenario ${flags.scenario}, with ${seeds.length > 1 ? 'the mean over seeds' : 'seed'} ${seeds.join(', ')}.`
      : `Clean texts are the rows of ${flags.clean}.`,
    ...(trustLabels ? ['Labels are trusted.'] : []),
  ].join(' ');
}

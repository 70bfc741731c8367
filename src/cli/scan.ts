import { dirname } from 'node:path';
import { Problem } from '../core/failure';
import { type Finding, isLabelDoubt } from '../core/finding';
import type { Options } from '../core/options';
import type { Unreadable } from '../core/passage';
import { describeCounts, plural, READABLE_FORMATS } from '../core/phrases';
import { describeProgress } from '../core/progress';
import { formatNamed } from '../formats/index';
import { jsonl } from '../formats/jsonl';
import { discover, type Discovery, type Skipped } from '../scan/discovery';
import { Scan } from '../scan/scan';
import { cacheFor, type Context, EXIT, NEVER, optionsFor, withEngine } from './context';
import type { SharedFlags } from './flags';
import { fileOutput, standardOutput } from './output';
import { REPORTS } from './reports/index';
import { summaryOf } from './reports/report';
import type { Terminal } from './terminal';

export interface ScanFlags extends SharedFlags {
  readonly format?: keyof typeof REPORTS;
  readonly inputFormat?: string;
  readonly output?: string;
  readonly all?: boolean;
  readonly sample?: number;
  readonly seed: number;
}

const STANDARD_INPUT = '-';

export async function scan(paths: readonly string[], flags: ScanFlags, context: Context): Promise<number> {
  const { terminal } = context;
  const began = performance.now();

  const optionsOf = (file: string): Options => optionsFor(file, flags, context);
  const discovery = await discoverInputs(paths, flags, optionsOf);
  const [first] = discovery.inputs;
  if (!first) throw noText(paths, discovery.unreadable);
  if (discovery.skipped.length > 0) terminal.notice({ kind: 'info', message: describeSkipped(discovery.skipped) });

  const {
    format = 'text',
    all = false,
    sample,
  } = { ...context.configurations.above(dirname(first.file)).run, ...flags };
  const report = REPORTS[format];
  const output = flags.output === undefined ? standardOutput : await fileOutput(flags.output, filesIn(discovery));

  return withEngine(context, flags, cacheFor(first.file, flags, context), async (engine) => {
    const sampling = sample === undefined ? undefined : { rows: sample, seed: flags.seed };
    const pass = new Scan(discovery, { engine, optionsFor: optionsOf, sampling, observer: terminal });
    const unreadFiles: Unreadable[] = [];
    for await (const findings of withProgress(pass, terminal)) {
      unreadFiles.push(
        ...findings.filter((finding) => finding.status === 'unchecked').filter(({ origin }) => !origin.row),
      );
      const listed = findings.filter((finding) => all || finding.status !== 'clear' || isLabelDoubt(finding));
      if (listed.length > 0) terminal.clear();
      await output.write(listed.map(report.finding).join(''));
    }
    if (pass.checkers.size === 0 && (unreadFiles.length > 0 || pass.tally.counts.unchecked === 0)) {
      throw noText(paths, unreadFiles);
    }

    const seconds = (performance.now() - began) / 1000;
    const facts = { victimQueries: engine.victimQueries, skipped: discovery.skipped.length, seconds };
    await output.write(report.summary(summaryOf(pass, facts), [...pass.rules.values()]));
    await output.finish();
    if (pass.tally.warning !== undefined) terminal.notice({ kind: 'warning', message: pass.tally.warning });
    if (pass.failure !== undefined) {
      terminal.error(`The scan stopped early, and the rest is unchecked. ${pass.failure}`);
    }
    if (pass.tally.counts.flagged > 0) return EXIT.flagged;
    return pass.tally.counts.unchecked > 0 ? EXIT.unchecked : EXIT.clear;
  });
}

/** Runs the scan until it ends or the user interrupts it. */
async function* withProgress(pass: Scan, terminal: Terminal): AsyncGenerator<Finding[]> {
  const interruption = interruptionByUser();
  for await (const findings of pass.run(interruption)) {
    yield findings;
    terminal.progress(`${describeProgress(pass.progress)}: ${describeCounts(pass.tally.counts)}`);
  }
  terminal.clear();
  if (interruption.aborted) {
    throw new Problem('The scan was interrupted. Run it again to resume from the cached results.');
  }
}

function filesIn({ inputs, unreadable }: Discovery): string[] {
  const files = [...inputs, ...unreadable.map(({ origin }) => origin)].map(({ file }) => file);
  return files.filter((file) => file !== STANDARD_INPUT);
}

async function discoverInputs(
  paths: readonly string[],
  { inputFormat }: ScanFlags,
  optionsOf: (file: string) => Options,
): Promise<Discovery> {
  const format = inputFormat === undefined ? undefined : formatNamed(inputFormat);
  const files = paths.filter((path) => path !== STANDARD_INPUT);
  const discovery = await discover(files, NEVER, { format, optionsFor: optionsOf });
  if (files.length < paths.length) {
    discovery.inputs.push({ file: STANDARD_INPUT, format: format ?? jsonl, stream: () => process.stdin });
  }
  return discovery;
}

/** The first Ctrl+C lets the scan end in order. The next one, or a scan that waits for its input, ends it at once. */
function interruptionByUser(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.once(name, () => {
      controller.abort();
      setTimeout(() => process.exit(EXIT.failed), 3000).unref();
    });
  }
  return controller.signal;
}

function noText(paths: readonly string[], unread: readonly Unreadable[]): Problem {
  const causes = unread.slice(0, 5).map(({ origin, reason }) => `${origin.file}: ${reason}`);
  const explanation = causes.join('. ') || `RTD-Guard reads ${READABLE_FORMATS}`;
  return new Problem(`Found no text to check in ${paths.join(', ')}. ${explanation}.`);
}

function describeSkipped(skipped: readonly Skipped[]): string {
  const reasons = [...new Set(skipped.map(({ reason }) => reason))].map((reason) => {
    const files = skipped.filter((item) => item.reason === reason).map(({ file }) => file);
    return `${reason} (${files.slice(0, 3).join(', ')}${files.length > 3 ? ` and ${files.length - 3} more` : ''})`;
  });
  return `Skipped ${plural(skipped.length, 'path')}: ${reasons.join('; ')}.`;
}

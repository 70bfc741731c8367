import { dirname } from 'node:path';
import type { Options, ReportFormat } from '../core/options';
import { plural } from '../core/phrases';
import { totalJudged } from '../core/review';
import { formatNamed } from '../formats/index';
import { jsonl } from '../formats/json/read-jsonl';
import { REPORTS } from '../reports/index';
import { noText, writeReport } from '../reports/report';
import { type Summary, summaryOf } from '../reports/summary';
import { discover, type Discovery, type Skipped } from '../scan/discovery';
import { fileOutput, type Output, standardOutput } from '../scan/output';
import { Scan } from '../scan/scan';
import { Verdicts } from '../store/verdicts';
import { cacheFor, type Context, EXIT, NEVER, optionsFor, withEngine } from './context';
import type { SharedFlags } from './flags';
import { interruptionByUser } from './interruption';
import { withProgress } from './progress';
import { Terminal } from './terminal';

export interface ScanFlags extends SharedFlags {
  readonly format?: ReportFormat;
  readonly inputFormat?: string;
  readonly output?: string;
  readonly all?: boolean;
  readonly text: boolean;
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
  const onTerminal: Output = {
    ...standardOutput,
    write(text) {
      terminal.clear();
      return standardOutput.write(text);
    },
  };
  const output = flags.output === undefined ? onTerminal : await fileOutput(flags.output, filesIn(discovery));

  return withEngine(context, flags, cacheFor(first.file, flags, context), async (engine) => {
    const sampling = sample === undefined ? undefined : { rows: sample, seed: flags.seed };
    const verdicts = new Verdicts(terminal);
    const pass = new Scan(discovery, { engine, optionsFor: optionsOf, sampling, verdicts, observer: terminal });
    const findings = withProgress(pass, terminal, interruptionByUser());
    const summarise = (): Summary => summaryOf(pass, engine.victimQueries, (performance.now() - began) / 1000);
    await writeReport(REPORTS[format], { all, withText: flags.text }, output, {
      paths,
      scan: pass,
      findings,
      summarise,
    });
    if (pass.tally.warning !== undefined) terminal.notice({ kind: 'warning', message: pass.tally.warning });
    if (pass.failure !== undefined) {
      terminal.error(`The scan stopped early, and the rest is unchecked. ${pass.failure}`);
    } else if (format === 'text') suggestNext(pass, terminal);
    if (pass.tally.counts.flagged > pass.tally.flaggedVerdicts.fine) return EXIT.flagged;
    return pass.tally.counts.unchecked > 0 ? EXIT.unchecked : EXIT.clear;
  }).finally(() => paths.includes(STANDARD_INPUT) && process.stdin.destroy()); // Its writer may never close it.
}

function suggestNext({ tally, forecast, jobs }: Scan, terminal: Terminal): void {
  const suggest = (message: string): void => terminal.notice({ kind: 'info', message });
  const unjudged = tally.counts.flagged - totalJudged(tally.flaggedVerdicts);
  if (forecast) suggest('To check every row, leave out --sample.');
  else if (unjudged > 0 && !jobs.some(({ input }) => input.stream)) {
    suggest(`${plural(unjudged, 'finding')} to judge, with "rtd-guard review" in place of "scan", or in the editor.`);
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

function describeSkipped(skipped: readonly Skipped[]): string {
  const reasons = [...new Set(skipped.map(({ reason }) => reason))].map((reason) => {
    const files = skipped.filter((item) => item.reason === reason).map(({ file }) => file);
    return `${reason} (${files.slice(0, 3).join(', ')}${files.length > 3 ? ` and ${files.length - 3} more` : ''})`;
  });
  return `Skipped ${plural(skipped.length, 'path')}: ${reasons.join('; ')}.`;
}

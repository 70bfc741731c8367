/** `audit`, `scan` and `import`. */
import { type Command, Option } from 'commander';
import type { Dataset } from '../../core/dataset';
import type { ReportFormat } from '../../core/options';
import type { Rule } from '../../core/signal';
import { faultyIn, outcomesIn, type Totals } from '../../core/totals';
import { passOver } from '../../operations/audit';
import type { Context } from '../../operations/context';
import { findDataset } from '../../operations/dataset';
import { warnOfForeignVerdicts } from '../../operations/foreign-verdicts';
import { importReports, type ImportRequest } from '../../operations/import';
import { datasetToAudit, remember } from '../../operations/recall';
import { writeReport } from '../../operations/report';
import { saveDataset } from '../../operations/save-dataset';
import { firstFileIn, STANDARD_INPUT } from '../../operations/scan';
import { REPORTS } from '../../reports';
import { collectGarbageSooner } from '../../scan/audit/memory';
import { Scan } from '../../scan/scan';
import { addAuditFlags, type DatasetFlags } from '../audit-flags';
import { EarlyFindings } from '../early-findings';
import { addSharedFlags, inputFormatFlag, optionsInFlags, saveFlag, type SharedFlags, wholeNumber } from '../flags';
import { interruptionByUser } from '../interruption';
import { describeSkipped, suggestNext, warnOf } from '../remarks';
import { Shell } from '../shell';
import { EXIT } from '../terminal';

interface ScanFlags extends DatasetFlags {
  readonly format?: ReportFormat;
  readonly output?: string;
  readonly all?: boolean;
  readonly text: boolean;
  readonly sample?: number;
  readonly seed: number;
  readonly failOn?: Rule['severity'];
  readonly save?: boolean;
}

export function addScanCommands(program: Command, shell: Shell): void {
  addAuditFlags(addReportFlags(addSharedFlags(program.command('audit'))))
    .description('Check a dataset by every rule, also those that compare its rows. It exits as scan does.')
    .argument('<paths...>', 'files or folders, which are audited together')
    .addOption(
      new Option('--fail-on <severity>', 'The least that gives exit code 1.')
        .choices(['error', 'warning'])
        .default('error'),
    )
    .addOption(saveFlag('the files, splits, test sets, fields and rules'))
    .action(async (paths: string[], flags: ScanFlags) => {
      collectGarbageSooner();
      process.exitCode = await check(datasetToAudit(paths, flags, shell.configurations), paths, flags, shell);
    });

  addReportFlags(addSharedFlags(program.command('scan')))
    .description(
      'Check files and folders. Exits 1 if a row is flagged and not judged fine, or is rejected by a verdict, else 3 if one is unchecked.',
    )
    .argument('<paths...>', 'files or folders, or - for standard input')
    .option(
      '--sample <rows>',
      'Check this many random rows, and predict the time, queries and findings of all.',
      wholeNumber(1),
    )
    .option('--seed <number>', 'Decides the sample.', wholeNumber(0), 0)
    .action(async (paths: string[], flags: ScanFlags) => {
      process.exitCode = await check({ method: 'scan', paths }, paths, flags, shell);
    });

  addSharedFlags(program.command('import'))
    .description('Take in results that were computed elsewhere, so that a scan here need not compute them.')
    .argument('<reports...>', 'the output of "scan --format jsonl --all", or of the Spark job')
    .option('--dataset <path>', 'The file or folder that they are about. The default is the files that they name.')
    .option('--matching-only', 'Leave out the results whose texts the dataset does not hold.')
    .action(async (reports: string[], flags: SharedFlags & Omit<ImportRequest, 'reports'>) =>
      shell.terminal.table([
        ...(await shell.run(flags.dataset ?? reports[0], flags, (context) =>
          importReports({ ...flags, reports }, context),
        )),
        ['next', 'scan the dataset with the same options, here or in the editor, and review it there'],
      ]),
    );
}

function addReportFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--format <format>', 'The format of the report. The default is text.').choices(Object.keys(REPORTS)),
    )
    .addOption(inputFormatFlag('The format of standard input and of the files named.'))
    .option('--output <file>', 'Write the report to a file.')
    .option('--all', 'List clear rows too.')
    .option('--no-text', 'Leave the texts, their words and the notes out of the report.');
}

/** @param paths those of the dataset that were asked for. */
async function check(dataset: Dataset, paths: readonly string[], flags: ScanFlags, shell: Shell): Promise<number> {
  const { terminal } = shell;
  const only = dataset.paths === paths ? undefined : paths;
  const found = await findDataset(dataset, { inputFormat: flags.inputFormat, only }, shell.seeking(flags));
  const { chosen, sources } = found;
  const file = firstFileIn(chosen);
  if (flags.output !== undefined) sources.outputs.check(flags.output);
  if (chosen.skipped.length > 0) terminal.notice({ kind: 'info', message: describeSkipped(chosen.skipped) });
  const { format = 'text', all = false, sample } = { ...shell.configurations.runFor(file), ...flags };
  const sampling = sample && dataset.method === 'scan' ? { rows: sample, seed: flags.seed } : undefined;
  const report = async (context: Context): Promise<Scan> => {
    if (dataset.method === 'audit') warnOfForeignVerdicts(found, context, shell.lastRuns);
    const early = new EarlyFindings(terminal);
    const pass = await passOver(found, context, {
      sampling,
      onEarly: (passOf) => early.tell(passOf(), context.signal),
    });
    await writeReport(pass, { format, all, withText: flags.text, output: flags.output ?? terminal.output }, context);
    return pass;
  };
  // The writer of standard input may never close it.
  const pass = await shell
    .run(file, flags, report, interruptionByUser())
    .finally(() => paths.includes(STANDARD_INPUT) && process.stdin.destroy());
  warnOf(pass, terminal);

  const options = optionsInFlags(flags);
  if (flags.save) {
    const saved = await saveDataset(found, options, shell.choices, shell.seeking(flags));
    for (const [topic, outcome] of shell.describeSaved(saved, options)) {
      terminal.notice({ kind: 'info', message: `${topic}: ${outcome}` });
    }
  }
  const asked = flags.save ? { inputFormat: flags.inputFormat, options: {} } : { ...flags, options };
  if (!sampling) remember(found, asked, shell.lastRuns);
  if (pass.failure !== undefined) terminal.error(`The scan stopped early, and the rest is unchecked. ${pass.failure}`);
  else if (format === 'text') suggestNext(pass, terminal);
  // Every fault that the spot check found may have been corrected, but the others are still there.
  if (pass.spotCheck?.signOff?.decision === 'reject') return EXIT.flagged;
  return exitCodeOf(pass.tally.totals, flags.failOn);
}

export function exitCodeOf(totals: Totals, failOn: Rule['severity'] = 'error'): number {
  if (faultyIn(totals) > 0 || (failOn === 'warning' && totals.warnings.length > 0)) return EXIT.flagged;
  return outcomesIn(totals).unchecked > 0 ? EXIT.unchecked : EXIT.clear;
}

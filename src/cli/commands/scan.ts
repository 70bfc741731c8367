/** `scan`, `review`, `export` and `import`. */
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { RULES } from '../../checks';
import { Problem } from '../../core/failure';
import type { ReportFormat } from '../../core/options';
import type { Rule } from '../../core/signal';
import { describeCounts, listed } from '../../core/wording/phrases';
import { auditOf, type AuditPlan } from '../../operations/audit';
import type { Context } from '../../operations/context';
import { exportDataset, type ExportRequest } from '../../operations/export';
import { importReports, type ImportRequest } from '../../operations/import';
import { writeReport } from '../../operations/report';
import { findUnjudged } from '../../operations/review';
import { firstFileIn, scanOf, STANDARD_INPUT } from '../../operations/scan';
import { REPORTS } from '../../reports';
import { collectGarbageSooner } from '../../scan/audit/memory';
import type { Discovery } from '../../scan/discovery';
import { Scan, type ScanParts } from '../../scan/scan';
import { addSharedFlags, collect, inputFormatFlag, type SharedFlags, wholeNumber } from '../flags';
import { interruptionByUser } from '../interruption';
import { describeSkipped, suggestNext, warnOf } from '../remarks';
import { askForVerdicts } from '../review-dialogue';
import { Shell } from '../shell';
import { EXIT } from '../terminal';

interface ReadingFlags extends SharedFlags, AuditPlan {
  readonly audit?: boolean;
  readonly inputFormat?: string;
}

interface ScanFlags extends ReadingFlags {
  readonly format?: ReportFormat;
  readonly output?: string;
  readonly all?: boolean;
  readonly text: boolean;
  readonly sample?: number;
  readonly seed: number;
  readonly failOn?: Rule['severity'];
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
    .action(async (paths: string[], flags: ScanFlags) => {
      process.exitCode = await scan(paths, { ...flags, audit: true }, shell);
    });

  addReportFlags(addSharedFlags(program.command('scan')))
    .description(
      'Check files and folders. Exits 1 if anything is flagged and not judged fine, else 3 if anything is unchecked.',
    )
    .argument('<paths...>', 'files or folders, or - for standard input')
    .option(
      '--sample <rows>',
      'Check this many random rows, and predict the time, queries and findings of all.',
      wholeNumber(1),
    )
    .option('--seed <number>', 'Decides the sample.', wholeNumber(0), 0)
    .action(async (paths: string[], flags: ScanFlags) => {
      process.exitCode = await scan(paths, flags, shell);
    });

  addAuditFlags(addSharedFlags(program.command('review')), true)
    .description('Go through the findings that have no verdict, the worst first, and judge each.')
    .argument('<paths...>', 'files or folders')
    .addOption(inputFormatFlag('The format of the files named.'))
    .action((paths: string[], flags: ReadingFlags) => review(paths, flags, shell));

  addAuditFlags(addSharedFlags(program.command('export')), true)
    .description('Split a dataset into the rows to keep and the rest, by findings and verdicts.')
    .argument('<file>', 'a dataset')
    .requiredOption('--kept <file>', 'Gets the rows that are clear or judged fine.')
    .requiredOption('--quarantine <file>', 'Gets all the others.')
    .option('--keep-unchecked', 'Keep the rows that could not be checked too.')
    .addOption(inputFormatFlag('The format of the file.'))
    .action((file: string, flags: ReadingFlags & ExportRequest) => exportFile(file, flags, shell));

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
    .option('--all', 'List clear passages too.')
    .option('--no-text', 'Leave the texts, their words and the notes out of the report.');
}

/** @param isOptional for a command that otherwise goes by a scan. */
function addAuditFlags(command: Command, isOptional = false): Command {
  const ids = RULES.map(({ id }) => id);
  const collectRule = (id: string, earlier?: string[]): string[] => {
    if (ids.includes(id)) return collect(id, earlier);
    throw new InvalidArgumentError(`The rules are ${listed(ids)}.`);
  };
  if (isOptional) command.option('--audit', 'Go by the findings of an audit. --check and --against imply it.');
  return command
    .option('--check <rule>', `Run only this rule. It can be repeated. The rules are ${listed(ids)}.`, collectRule)
    .option('--against <file>', 'A test set that the data must not overlap. It can be repeated.', collect);
}

async function scanOrAudit(
  discovery: Discovery,
  flags: ReadingFlags,
  context: Context,
  extras: Partial<ScanParts> = {},
): Promise<Scan> {
  if (!(flags.audit ?? flags.check ?? flags.against)) return scanOf(discovery, context, extras);
  collectGarbageSooner();
  return auditOf(discovery, flags, context);
}

async function scan(paths: readonly string[], flags: ScanFlags, shell: Shell): Promise<number> {
  const { terminal } = shell;
  const discovery = await shell.findInputs(paths, flags);
  const file = firstFileIn(discovery);
  if (discovery.skipped.length > 0) terminal.notice({ kind: 'info', message: describeSkipped(discovery.skipped) });
  const { format = 'text', all = false, sample } = { ...shell.configurations.above(dirname(file)).run, ...flags };
  const report = async (context: Context): Promise<Scan> => {
    const pass = await scanOrAudit(discovery, flags, context, {
      sampling: sample ? { rows: sample, seed: flags.seed } : undefined,
    });
    await writeReport(pass, { format, all, withText: flags.text, output: flags.output ?? terminal.output }, context);
    return pass;
  };
  // The writer of standard input may never close it.
  const pass = await shell
    .run(file, flags, report, interruptionByUser())
    .finally(() => paths.includes(STANDARD_INPUT) && process.stdin.destroy());
  warnOf(pass, terminal);
  if (pass.failure !== undefined) terminal.error(`The scan stopped early, and the rest is unchecked. ${pass.failure}`);
  else if (format === 'text') suggestNext(pass, flags, terminal);
  const { counts, verdicts, warnings } = pass.tally.totals;
  if (counts.flagged > verdicts.fine || (flags.failOn === 'warning' && warnings.length > 0)) return EXIT.flagged;
  return counts.unchecked > 0 ? EXIT.unchecked : EXIT.clear;
}

async function review(paths: readonly string[], flags: ReadingFlags, shell: Shell): Promise<void> {
  if (paths.includes(STANDARD_INPUT)) {
    throw new Problem('Verdicts are kept beside a file, so name one in place of "-".');
  }
  const discovery = await shell.findInputs(paths, flags);
  const { pass, queue, verdicts } = await shell.run(firstFileIn(discovery), flags, async (context) => {
    const pass = await scanOrAudit(discovery, flags, context);
    return { pass, queue: await findUnjudged(pass, context), verdicts: context.verdicts };
  });
  warnOf(pass, shell.terminal);
  shell.terminal.table([['passages', describeCounts(pass.tally.counts)], ...(await askForVerdicts(queue, verdicts))]);
}

async function exportFile(file: string, flags: ReadingFlags & ExportRequest, shell: Shell): Promise<void> {
  if (file === STANDARD_INPUT || statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Problem(`Cannot export ${file}: name one file.`);
  }
  const split = async (context: Context): Promise<void> => {
    const pass = await scanOrAudit(await shell.findInputs([file], flags), flags, context);
    const lines = await exportDataset(pass, flags, context);
    warnOf(pass, shell.terminal);
    shell.terminal.table(lines);
  };
  await shell.run(file, flags, split, interruptionByUser());
}

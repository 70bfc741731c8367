import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { Configurations } from '../configuration/configurations';
import { codeOf, messageOf, Problem } from '../core/failure';
import { NUGET_FEED } from '../inference/cuda-libraries';
import { REPORTS } from '../reports/index';
import { check, type CheckFlags } from './check';
import { type Context, EXIT } from './context';
import { exportFile, type ExportFlags } from './export';
import { fetchCuda } from './fetch-cuda';
import { addSharedFlags, inputFormatFlag, saveFlag, type SharedFlags, wholeNumber } from './flags';
import { type ImportFlags, importResults } from './import';
import { handleInterruptions } from './interruption';
import { addMeasuringCommands } from './measuring-commands';
import { listModels, pullModels } from './models';
import { review, type ReviewFlags } from './review';
import { scan, type ScanFlags } from './scan';
import { Terminal } from './terminal';

const terminal = new Terminal(process.stderr);
const context: Context = { terminal, configurations: new Configurations(terminal), installation: __dirname };

const program = new Command('rtd-guard')
  .description('Finds text that was reworded to fool a classifier.')
  .version(version)
  .showHelpAfterError('Add --help to see what the command takes.')
  .exitOverride();

addSharedFlags(program.command('scan'))
  .description(
    'Check files and folders. Exits 1 if anything is flagged and not judged fine, else 3 if anything is unchecked.',
  )
  .argument('<paths...>', 'files or folders, or - for standard input')
  .addOption(
    new Option('--format <format>', 'The format of the report. The default is text.').choices(Object.keys(REPORTS)),
  )
  .addOption(inputFormatFlag('The format of standard input and of the files named.'))
  .option('--output <file>', 'Write the report to a file.')
  .option('--all', 'List clear passages too.')
  .option('--no-text', 'Leave the texts, their words and the notes out of the report.')
  .option(
    '--sample <rows>',
    'Check this many random rows, and predict the time, queries and findings of all.',
    wholeNumber(1),
  )
  .option('--seed <number>', 'Decides the sample.', wholeNumber(0), 0)
  .action(async (paths: string[], flags: ScanFlags) => {
    process.exitCode = await scan(paths, flags, context);
  });

addSharedFlags(program.command('review'))
  .description('Go through the findings that have no verdict, the worst first, and judge each.')
  .argument('<paths...>', 'files or folders')
  .addOption(inputFormatFlag('The format of the files named.'))
  .action((paths: string[], flags: ReviewFlags) => review(paths, flags, context));

addSharedFlags(program.command('export'))
  .description('Split a dataset into the rows to keep and the rest, by findings and verdicts.')
  .argument('<file>', 'a dataset')
  .requiredOption('--kept <file>', 'Gets the rows that are clear or judged fine.')
  .requiredOption('--quarantine <file>', 'Gets all the others.')
  .option('--keep-unchecked', 'Keep the rows that could not be checked too.')
  .addOption(inputFormatFlag('The format of the file.'))
  .action((file: string, flags: ExportFlags) => exportFile(file, flags, context));

addSharedFlags(program.command('import'))
  .description('Take in results that were computed elsewhere, so that a scan here need not compute them.')
  .argument('<reports...>', 'the output of "scan --format jsonl --all", or of the Spark job')
  .option('--dataset <path>', 'The file or folder that they are about. The default is the files that they name.')
  .option('--matching-only', 'Leave out the results whose texts the dataset does not hold.')
  .action((reports: string[], flags: ImportFlags) => importResults(reports, flags, context));

addSharedFlags(program.command('check'))
  .description('Load the models, try them, and say what works and how fast.')
  .argument('[file]', 'a dataset, whose labels the victim is compared with')
  .addOption(saveFlag())
  .action((file: string | undefined, flags: CheckFlags) => check(file, flags, context));

addMeasuringCommands(program, context);

program
  .command('fetch-cuda')
  .description('Download the libraries that --device cuda needs.')
  .option('--feed <url>', 'The NuGet feed to take them from.', NUGET_FEED)
  .action(({ feed }: { feed: string }) => fetchCuda(feed, context));

const models = program.command('models').description('Manage the models on disk.');
models
  .command('list')
  .description('Show which models are on disk.')
  .action(() => listModels(context));
addSharedFlags(models.command('pull'))
  .description('Download, verify and update a model, or all that a scan needs.')
  .argument('[id]', 'a hub id')
  .action((id: string | undefined, flags: SharedFlags) => pullModels(id, flags, context));

handleInterruptions(terminal);

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.clear : EXIT.failed;
    return;
  }
  const isExpected = error instanceof Problem || codeOf(error) !== undefined;
  terminal.error(messageOf(error));
  if (!isExpected) console.error(error);
  process.exitCode = EXIT.failed;
});

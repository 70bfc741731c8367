import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { codeOf, messageOf, Problem, ProblemWithCode } from '../core/failure';
import { addFitCommands } from './commands/fit';
import { addHandOnCommands } from './commands/hand-on';
import { addMeasuringCommands } from './commands/measure';
import { addModelCommands } from './commands/models';
import { addScanCommands } from './commands/scan';
import { groupFlags } from './help';
import { handleInterruptions } from './interruption';
import { Shell } from './shell';
import { EXIT, Terminal } from './terminal';

const terminal = new Terminal(process.stderr);
const shell = new Shell(terminal, __dirname);

const program = new Command('rtd-guard')
  .description('Audits text datasets for rewording, backdoors, copies, leaks and wrong labels.')
  .version(version)
  .showHelpAfterError('Add --help to see what the command takes.')
  .exitOverride();

addScanCommands(program, shell);
addHandOnCommands(program, shell);
addMeasuringCommands(program, shell);
addFitCommands(program, shell);
addModelCommands(program, shell);
groupFlags(program);
handleInterruptions(terminal);

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.clear : EXIT.failed;
    return;
  }
  const isExpected = error instanceof Problem || codeOf(error) !== undefined;
  if (error instanceof ProblemWithCode) terminal.error(error.advice, error.lines);
  else terminal.error(messageOf(error));
  if (!isExpected) console.error(error);
  process.exitCode = EXIT.failed;
});

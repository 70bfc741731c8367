/** What Ctrl+C and a closed output do to a command. It ends through `process.exit`, which removes its drafts. */
import { describeFileError, Problem } from '../core/failure';
import { EXIT, type Terminal } from './terminal';

/** How long a command may take to end in order. */
const GRACE_MS = 3000;

const controller = new AbortController();
let isWatched = false;

/** For a command that ends in order at the first Ctrl+C. The second ends it at once, as the first ends any other. */
export function interruptionByUser(): AbortSignal {
  isWatched = true;
  return controller.signal;
}

export function handleInterruptions(terminal: Terminal): void {
  const stop = (message: string): never => {
    terminal.error(message);
    process.exit(EXIT.failed);
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      const message = `The command was interrupted (${name}).`;
      if (!isWatched || controller.signal.aborted) stop(message);
      controller.abort(new Problem(message));
      setTimeout(stop, GRACE_MS, message).unref();
    });
  }
  process.stdout.on('error', (error) => stop(`Cannot write to standard output: ${describeFileError(error)}.`));
  // Notes that cannot be delivered are no reason to lose the results.
  process.stderr.on('error', () => undefined);
  // Ctrl+Z pauses. Taken here and not by the system, it never comes while the result cache is locked.
  if (process.platform !== 'win32') process.on('SIGTSTP', () => process.kill(process.pid, 'SIGSTOP'));
}

import { isFailure, Problem } from '../core/failure';
import type { Observer } from '../core/observer';
import type { Options } from '../core/options';
import type { Entry, Unreadable } from '../core/passage';
import { plural } from '../core/phrases';
import { linesOfBytes } from '../formats/lines';
import { describeFileError, discover, type Input } from './discovery';
import type { Labelled } from './judge';

/** A file that cannot be read as a whole ends with an entry that says why. */
export async function* entriesIn(input: Input, options: Options, observer: Observer): AsyncGenerator<Entry> {
  const { file } = input;
  const onGuess = (message: string): void => observer.notice({ kind: 'info', message: `${file}: ${message}.` });
  try {
    yield* input.format.read(linesOfBytes(input.open()), { file, options, onGuess });
  } catch (error) {
    yield { origin: { file }, reason: describeFileError(error) };
  }
}

/** All the texts of a file or folder, for a command that needs them at once. It says what it has to leave out. */
export async function readDataset(
  path: string,
  options: Options,
  observer: Observer,
  signal: AbortSignal,
): Promise<Labelled[]> {
  const { inputs, unreadable } = await discover([path], signal);
  const rows: Labelled[] = [];
  const faults: Unreadable[] = [...unreadable];
  for (const input of inputs) {
    for await (const entry of entriesIn(input, options, observer)) {
      signal.throwIfAborted();
      if (isFailure(entry)) faults.push(entry);
      else rows.push({ text: entry.text, label: entry.origin.label });
    }
  }
  const fatal = faults.find(({ origin }) => origin.row === undefined) ?? (rows.length === 0 ? faults[0] : undefined);
  if (fatal) throw new Problem(`Cannot read ${describeFault(fatal)}.`);
  if (rows.length === 0) throw new Problem(`Found no text in ${path}.`);
  if (faults[0]) {
    const message = `Left out ${plural(faults.length, 'row')} that cannot be read. The first is ${describeFault(faults[0])}.`;
    observer.notice({ kind: 'warning', message });
  }
  return rows;
}

function describeFault({ origin: { file, line }, reason }: Unreadable): string {
  return `${file}${line === undefined ? '' : `:${line}`}: ${reason}`;
}

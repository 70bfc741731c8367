import { isFailure, Problem } from '../core/failure';
import type { Observer } from '../core/observer';
import type { Options } from '../core/options';
import { describeOrigin, type Unreadable } from '../core/passage';
import type { Labelled } from '../core/query';
import { plural } from '../core/wording/phrases';
import { READABLE_FORMATS } from '../formats';
import { discover } from './discovery';
import { entriesIn, telling } from './input';
import { LeftOut } from './left-out';

/** The texts of a file or folder. It says what it has to leave out. */
export async function* labelledTextsIn(
  path: string,
  options: Options,
  observer: Observer,
  signal: AbortSignal,
): AsyncGenerator<Labelled, void> {
  const { inputs, unreadable } = await discover([path], signal);
  if (unreadable[0]) throw cannotRead(unreadable[0]);
  let [rows, faults] = [0, 0];
  let firstFault: Unreadable | undefined;
  const leftOut = new LeftOut();
  for (const input of inputs) {
    const onLeftOut = (what: string): void => leftOut.add(input.file, what);
    for await (const entry of entriesIn(input, options, { ...telling(observer, input.file), onLeftOut })) {
      signal.throwIfAborted();
      if (isFailure(entry)) {
        if (entry.origin.row === undefined) throw cannotRead(entry);
        firstFault ??= entry;
        faults++;
      } else {
        rows++;
        yield { text: entry.text, pair: entry.pair, label: entry.label, labelNumber: entry.labelNumber };
      }
    }
  }
  if (rows === 0) {
    throw firstFault
      ? cannotRead(firstFault)
      : new Problem(`Found no text in ${path}. RTD-Guard reads ${READABLE_FORMATS}.`);
  }
  for (const line of leftOut.lines) observer.notice({ kind: 'info', message: `Left out ${line}.` });
  if (firstFault) {
    const message = `Left out ${plural(faults, 'row')} that cannot be read. The first is ${describeFault(firstFault)}.`;
    observer.notice({ kind: 'warning', message });
  }
}

export function cannotRead(fault: Unreadable): Problem {
  return new Problem(`Cannot read ${describeFault(fault)}.`);
}

function describeFault({ origin, reason }: Unreadable): string {
  return `${describeOrigin(origin)}: ${reason}`;
}

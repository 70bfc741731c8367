/** What an operation is given by whoever runs it: the command line, the language server or a test. */
import type { Observer } from '../core/observer';
import type { Options } from '../core/options';
import type { Labelled } from '../core/query';
import type { Progress } from '../core/wording/progress';
import { labelledTextsIn } from '../scan/labelled-texts';
import { Engine } from '../scan/engine/engine';
import { type Pace, type Schedule, stopwatch } from '../scan/pace';
import { Scan } from '../scan/scan';
import type { ResultCache } from '../store/result-cache';
import { Verdicts } from '../store/verdicts';

export interface Context {
  readonly engine: Engine;
  readonly cache: ResultCache;
  readonly verdicts: Verdicts;
  readonly observer: Observer;
  readonly signal: AbortSignal;
  /** Of a data file, or without one of the working directory. */
  readonly optionsFor: (file: string | undefined) => Options;
  readonly onProgress: (stage: string, progress: Progress) => void;
  /** Told after each batch of a scan. */
  readonly onScanProgress: (scan: Scan) => void;
  /** Lets the caller put other work ahead of a batch. */
  readonly schedule?: Schedule;
}

export function paceOf({ signal, onProgress, schedule }: Context, stage: string): Pace {
  const timed = stopwatch();
  return { signal, schedule, onProgress: (done, total) => onProgress(stage, timed(done, total)) };
}

/** Each file is read under its own configuration. */
export async function* rowsOf(files: readonly string[], context: Context): AsyncGenerator<Labelled> {
  for (const file of files) yield* labelledTextsIn(file, context.optionsFor(file), context.observer, context.signal);
}

export async function allRowsOf(file: string, context: Context): Promise<Labelled[]> {
  const rows: Labelled[] = [];
  for await (const row of rowsOf([file], context)) rows.push(row);
  return rows;
}

import type { ExampleResult } from '../core/decision';
import { Problem } from '../core/failure';
import type { Unreadable } from '../core/passage';
import { formatNamed, READABLE_FORMATS } from '../formats';
import { jsonl } from '../formats/json/read-jsonl';
import { discover, type Discovery } from '../scan/discovery';
import { Scan, type ScanParts } from '../scan/scan';
import type { Context } from './context';

export const STANDARD_INPUT = '-';

export interface Reading {
  readonly inputFormat?: string;
  /** Whether a named file of an unknown format is listed as it would be in a folder, and is no error. */
  readonly isLenient?: boolean;
}

/** What a scan of some paths would read. */
export async function findInputs(
  paths: readonly string[],
  { inputFormat, isLenient }: Reading,
  { optionsFor, signal }: Pick<Context, 'optionsFor' | 'signal'>,
): Promise<Discovery> {
  const format = inputFormat === undefined ? undefined : formatNamed(inputFormat);
  const files = paths.filter((path) => path !== STANDARD_INPUT);
  const discovery = await discover(files, signal, { format, optionsFor, isLenient });
  if (files.length < paths.length) {
    discovery.inputs.push({ file: STANDARD_INPUT, format: format ?? jsonl, stream: () => process.stdin });
  }
  return { ...discovery, paths };
}

/** Every scan is set up here. It begins when its findings are asked for. */
export function scanOf(discovery: Discovery, context: Context, extras: Partial<ScanParts> = {}): Scan {
  return new Scan(discovery, { ...context, ...extras });
}

/** For an operation whose result needs the whole scan, so that a cancellation is an error. */
export async function* allResultsOf(scan: Scan, { signal, onScanProgress }: Context): AsyncGenerator<ExampleResult[]> {
  for await (const results of scan.run(signal)) {
    yield results;
    onScanProgress(scan);
  }
  if (signal.aborted) throw new Problem('The scan was interrupted. Run it again to resume from the cached results.');
}

export function noText(
  { paths }: Discovery,
  unread: readonly Unreadable[],
  otherwise = `RTD-Guard reads ${READABLE_FORMATS}`,
): Problem {
  const causes = unread
    .slice(0, 5)
    .map(({ origin, reason }) => `${[origin.file, origin.member ?? []].flat().join(', ')}: ${reason}`);
  return new Problem(`Found no text to check in ${paths.join(', ')}. ${causes.join('. ') || otherwise}.`);
}

/** Its configuration decides what is not decided for each file. */
export function firstFileIn(discovery: Discovery): string {
  if (!discovery.inputs[0]) throw noText(discovery, discovery.unreadable);
  return discovery.inputs[0].file;
}

/** Brings a file's results up to date from the result cache. No model is run, and no server is contacted. */
import { setImmediate as nextTick } from 'node:timers/promises';
import { URI } from 'vscode-uri';
import { SILENT } from '../../core/observer';
import { passOver } from '../../operations/audit';
import { findDataset } from '../../operations/dataset';
import { scanOf } from '../../operations/scan';
import { cacheOnly } from '../../scan/engine/cache-only';
import { dataFileOf } from '../paths';
import type { Services } from '../services';
import { judgedBy, Recorder } from './recorder';
import { Results } from './results';
import { ScanLog, type ScannedFile } from './scan-log';
import { changesBetween, type Stamp } from './stamps';

type Parts = Services & { readonly results: Results };

/**
 * Gives new logs, which no view shows yet: of the file, unless a scan skips it, and of all that it is audited with.
 * @param reason why a text that the cache lacks is unchecked.
 */
export async function rebuild(
  { uri, audit }: ScannedFile,
  reason: string,
  parts: Parts,
  signal: AbortSignal,
): Promise<ScanLog[]> {
  const { engine, workspace, stamps, results } = parts;
  const quiet = (): void => undefined;
  const context = {
    ...parts,
    signal,
    // What a scan would remark on, it has said before or will say.
    observer: SILENT,
    optionsFor: (path?: string) => workspace.optionsFor(path === undefined ? uri : URI.file(path).toString()),
    onProgress: quiet,
    onScanProgress: quiet,
  };
  const dataset = audit?.dataset ?? { method: 'scan', paths: [dataFileOf(uri)] };
  const found = await findDataset(dataset, { isLenient: true, asShown: stamps.asShown }, context);
  const recorder = new Recorder(stamps, (scanned) => results.draft(scanned), found);
  const cached = cacheOnly(engine, reason, signal);
  const extras = { ...recorder.scanParts, engine: cached, verdicts: undefined, whilePaused: () => nextTick() };
  const isEmpty = found.whole.inputs.length === 0;
  const scan = isEmpty
    ? scanOf(found.whole, context, extras)
    : await passOver(found, context, { ...extras, unaskedBecause: reason });
  const logs = await recorder.recordFromCache(scan, reason, signal);
  for (const { input, options } of scan.jobs) {
    recorder
      .logOf(input.file)
      .note({ identity: cached.hasOpened(options) ? engine.lastIdentityFor(options) : undefined });
  }
  return logs;
}

/** A new threshold needs no reading. Says whether it could be applied. */
export async function rejudge(
  log: ScanLog,
  stamp: Stamp,
  { engine, optionsOf }: Parts,
  signal: AbortSignal,
): Promise<boolean> {
  const { uri, identity, method } = log.scanned;
  const options = optionsOf(uri);
  let judged: Partial<ScannedFile> = {};
  if (method && options.threshold !== undefined) {
    judged = {
      method: { ...method, criterion: { ...method.criterion, threshold: options.threshold, calibration: 'manual' } },
    };
  } else {
    const checker = await engine.cachedCheckerFor(options, '', signal);
    if (checker.identity === identity) judged = judgedBy(checker, checker.judgeFor(options));
  }
  if (judged.method) log.note({ stamp, ...judged });
  return changesBetween(log.scanned.stamp, stamp).length === 0;
}

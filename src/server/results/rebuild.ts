/** Brings one file's results up to date from the result cache. No model is run, and no server is contacted. */
import { setImmediate as nextTick } from 'node:timers/promises';
import type { Observer } from '../../core/observer';
import { discover } from '../../scan/discovery';
import { Scan } from '../../scan/scan';
import { dataFileOf } from '../paths';
import type { Services } from '../services';
import { judgedBy, Recorder } from './recorder';
import { Results } from './results';
import { ScanLog } from './scan-log';
import { changesBetween, type Stamp } from './stamps';

type Parts = Services & { readonly results: Results };

/** What a scan would remark on, it has said before or will say. */
const SILENT: Observer = { notice: () => undefined, download: () => undefined };

/**
 * Gives a new log, which no view shows yet. Undefined if the file is one that a scan skips.
 * @param reason why a passage that the cache lacks is unchecked.
 */
export async function rebuild(
  uri: string,
  reason: string,
  parts: Parts,
  signal: AbortSignal,
): Promise<ScanLog | undefined> {
  const { engine, workspace, stamps, results } = parts;
  const [file, options] = [dataFileOf(uri), workspace.optionsFor(uri)];
  const checker = await engine.cachedCheckerFor(options, reason, signal);
  const identity = engine.lastIdentityFor(options);
  const discovery = await discover([file], signal, { isLenient: true });
  const recorder = new Recorder(stamps, (scanned) => results.draft(scanned));
  const scan = new Scan(stamps.asShown(discovery), {
    ...recorder.scanParts,
    engine: { checkerFor: () => Promise.resolve(checker) },
    optionsFor: () => options,
    observer: SILENT,
    whilePaused: () => nextTick(),
  });
  try {
    for await (const findings of scan.run(signal)) {
      const isLacking = findings.some((finding) => finding.status === 'unchecked' && finding.reason === reason);
      recorder.add(findings, isLacking ? reason : undefined);
    }
    signal.throwIfAborted();
  } catch (error) {
    recorder.logs.get(file)?.remove();
    throw error;
  }
  if (discovery.skipped.length > 0) return undefined;
  const log = recorder.logOf(file);
  log.note({ ending: 'whole', identity });
  return log;
}

/** A log holds each finding for any threshold, so a new one needs no reading. Says whether it could be applied. */
export async function rejudge(
  log: ScanLog,
  stamp: Stamp,
  { engine, workspace }: Parts,
  signal: AbortSignal,
): Promise<boolean> {
  const { uri, identity, method } = log.scanned;
  const options = workspace.optionsFor(uri);
  if (method && options.threshold !== undefined) {
    const criterion = { ...method.criterion, threshold: options.threshold, calibration: 'manual' } as const;
    log.note({ stamp, method: { ...method, criterion } });
  } else {
    const checker = await engine.cachedCheckerFor(options, '', signal);
    if (checker.identity === identity) log.note({ stamp, ...judgedBy(checker, checker.judgeFor(options)) });
  }
  return changesBetween(log.scanned.stamp, stamp).length === 0;
}

/** Brings one file's results up to date from the result cache. No model is run, and no server is contacted. */
import { setImmediate as nextTick } from 'node:timers/promises';
import { every } from 'd3-array';
import { URI } from 'vscode-uri';
import type { Observer } from '../../core/observer';
import { auditOf } from '../../operations/audit';
import { scanOf } from '../../operations/scan';
import { discover } from '../../scan/discovery';
import { Checker } from '../../scan/engine/checker';
import type { ScanParts } from '../../scan/scan';
import { dataFileOf } from '../paths';
import type { Services } from '../services';
import { findingsIn } from './indexed-finding';
import { judgedBy, Recorder } from './recorder';
import { Results } from './results';
import { ScanLog, type ScannedFile } from './scan-log';
import { changesBetween, type Stamp } from './stamps';

type Parts = Services & { readonly results: Results };

/** What a scan would remark on, it has said before or will say. */
const SILENT: Observer = { notice: () => undefined, download: () => undefined };

/**
 * Gives a new log, which no view shows yet. Undefined if the file is one that a scan skips.
 * @param reason why a passage that the cache lacks is unchecked.
 */
export async function rebuild(
  { uri, audit }: ScannedFile,
  reason: string,
  parts: Parts,
  signal: AbortSignal,
): Promise<ScanLog | undefined> {
  const { engine, workspace, stamps, results } = parts;
  const [file, options] = [dataFileOf(uri), workspace.optionsFor(uri)];
  const discovery = stamps.asShown(await discover([file], signal, { isLenient: true }));
  const recorder = new Recorder(
    stamps,
    (scanned) => results.draft(scanned),
    [file],
    audit && { against: audit.against },
  );
  const quiet = (): void => undefined;
  const context = {
    ...parts,
    signal,
    observer: SILENT,
    optionsFor: (path = file) => (path === file ? options : workspace.optionsFor(URI.file(path).toString())),
    onProgress: quiet,
    onScanProgress: quiet,
  };
  let [checker, identity]: [Promise<Checker>?, string?] = [];
  const extras: Partial<ScanParts> = {
    ...recorder.scanParts,
    engine: {
      checkerFor: (own) =>
        (checker ??= engine
          .cachedCheckerFor(own, reason, signal)
          .finally(() => (identity = engine.lastIdentityFor(own)))),
    },
    verdicts: undefined,
    whilePaused: () => nextTick(),
  };
  const scan =
    audit && discovery.inputs.length > 0
      ? await auditOf(discovery, { ...audit, unaskedBecause: reason }, context, extras)
      : scanOf(discovery, context, extras);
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
  recorder.noteAudit(scan);
  const log = recorder.logOf(file);
  log.note({ ending: 'whole', identity });
  return log;
}

/** A new threshold needs no reading, unless it calls for other stages than some rows had. Says whether it could be applied. */
export async function rejudge(
  log: ScanLog,
  stamp: Stamp,
  { engine, optionsOf }: Parts,
  signal: AbortSignal,
): Promise<boolean> {
  const { uri, identity, method, needsScan } = log.scanned;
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
  const threshold = judged.method?.criterion.threshold;
  // What awaits a scan may have stopped too early for the last threshold, and not for this one.
  const mayHaveGained = needsScan !== undefined && options.detector === 'rtd-cascade';
  if (threshold !== undefined && !mayHaveGained && every(findingsIn([log]), ({ ceiling }) => ceiling <= threshold)) {
    log.note({ stamp, ...judged });
  }
  return changesBetween(log.scanned.stamp, stamp).length === 0;
}

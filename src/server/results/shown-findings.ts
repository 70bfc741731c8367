/** A scan's findings as a document's own check would give them, so that one hover and one set of quick fixes serve both. */
import type { Position } from 'vscode-languageserver';
import { signalsOf } from '../../checks';
import { itemAt } from '../../core/failure';
import { isError } from '../../core/signal';
import type { Listing } from '../../protocol';
import { type Shown, withOpenSignals } from '../documents/presentation';
import { dataFileOf } from '../paths';
import { type IndexedFinding, sideOf } from './indexed-finding';
import type { Results } from './results';
import { ScanLog } from './scan-log';

/** Those that are underlined on a line. */
export function shownAt({ findings }: Listing, results: Results, { line }: Position): Shown[] {
  return findings
    .flatMap((listed) => (listed.status === 'unchecked' ? [] : [listed, ...listed.otherParts]))
    .filter(({ location: { range } }) => range && range.start.line <= line && line <= range.end.line)
    .flatMap(({ id }) => results.findingWith(id) ?? [])
    .flatMap(shownOf);
}

function shownOf(finding: IndexedFinding): Shown[] {
  const { panelText, grounds, fromPatterns } = itemAt(ScanLog.storedOf([finding]), 0);
  const { uri, method } = finding.log.scanned;
  if (!panelText || !grounds || !method) return [];
  const { score, review } = finding;
  const examined = { ...panelText, ...method.criterion, ...grounds, score };
  const signals = signalsOf({ ...examined, isAboveThreshold: sideOf(finding) === 'above' }, fromPatterns);
  const status = isError(signals[0]?.rule) ? 'flagged' : 'clear';
  return withOpenSignals({
    ...examined,
    origin: { file: dataFileOf(uri) },
    status,
    isOrdinary: false,
    signals,
    review,
  });
}

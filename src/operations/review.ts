import { Problem } from '../core/failure';
import type { Checked } from '../core/finding';
import type { Unreadable } from '../core/passage';
import { Scan } from '../scan/scan';
import type { Context } from './context';
import { allFindingsOf, noText } from './scan';

/** Runs the scan, and gives the passages that have a signal and no verdict, the highest score first. */
export async function findUnjudged(scan: Scan, context: Context): Promise<Checked[]> {
  const [queue, unread]: [Checked[], Unreadable[]] = [[], []];
  for await (const findings of allFindingsOf(scan, context)) {
    for (const finding of findings) {
      if (finding.status === 'unchecked') {
        if (finding.origin.row === undefined) unread.push(finding);
      } else if (!finding.review?.verdict && finding.signals.length > 0) queue.push(finding);
    }
  }
  if (scan.failure !== undefined) throw new Problem(`The scan stopped early. ${scan.failure}`);
  if (scan.checkers.size === 0) throw noText(scan.discovery, unread, '"rtd-guard scan" says why');
  return queue.sort((a, b) => b.score - a.score);
}

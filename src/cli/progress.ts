import { Problem } from '../core/failure';
import type { Finding } from '../core/finding';
import { describeCounts, excerpt, plural } from '../core/phrases';
import { describeProgress } from '../core/progress';
import type { Scan } from '../scan/scan';
import type { Terminal } from './terminal';

/** Runs the scan until it ends or the user interrupts it. */
export async function* withProgress(
  pass: Scan,
  terminal: Terminal,
  interruption: AbortSignal,
): AsyncGenerator<Finding[]> {
  let hasOffered = false;
  for await (const findings of pass.run(interruption)) {
    yield findings;
    const offer = hasOffered ? undefined : pass.fastOffer;
    if (offer !== undefined) {
      hasOffered = true;
      terminal.notice({ kind: 'info', message: `${offer} See --fast.` });
    }
    terminal.progress(`${describeProgress(pass.progress)}: ${describeCounts(pass.tally.counts)}`);
  }
  terminal.clear();
  if (interruption.aborted) {
    throw new Problem('The scan was interrupted. Run it again to resume from the cached results.');
  }
  for (const [file, records] of pass.lapsed) {
    const places = records
      .slice(0, 20)
      .map(({ id, row, verdict }) => `${id === undefined ? `row ${row ?? '?'}` : `id ${id}`} (${verdict ?? 'a note'})`);
    const message = `${file}: ${plural(records.length, 'verdict')} lapsed, as the text or label has changed or gone: ${excerpt(places.join(', '), 200)}.`;
    terminal.notice({ kind: 'warning', message });
  }
}

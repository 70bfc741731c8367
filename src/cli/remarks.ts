/** What the command line says around a scan, on standard error. */
import { OUTDATED_DRAW } from '../core/sign-off';
import { excerpt, plural } from '../core/wording/phrases';
import type { Skipped } from '../scan/discovery';
import { Scan } from '../scan/scan';
import { Terminal } from './terminal';

export function warnOf({ lapsed, tally, spotCheck }: Scan, terminal: Terminal): void {
  terminal.clear();
  if (spotCheck?.isOutdated) terminal.notice({ kind: 'warning', message: OUTDATED_DRAW });
  for (const [file, records] of lapsed) {
    const places = records
      .slice(0, 20)
      .map(({ id, row, verdict }) => `${id === undefined ? `row ${row ?? '?'}` : `id ${id}`} (${verdict ?? 'a note'})`);
    const message = `${file}: ${plural(records.length, 'verdict')} lapsed, as the text or label has changed or gone: ${excerpt(places.join(', '), 200)}.`;
    terminal.notice({ kind: 'warning', message });
  }
  if (tally.warning !== undefined) terminal.notice({ kind: 'warning', message: tally.warning });
}

export function suggestNext({ tally, forecast, jobs, audit }: Scan, terminal: Terminal): void {
  const suggest = (message: string): void => terminal.notice({ kind: 'info', message });
  const unjudged = tally.totals.review.left;
  if (forecast) suggest('To check every row, leave out --sample.');
  else if (audit) {
    if (audit.notRun.leak !== undefined) suggest('To look for leaks, name a test set with --against.');
    suggest(
      'For every row, add --format html or csv. To go on, run "rtd-guard review" and then "export", which go by this audit.',
    );
  } else if (unjudged > 0 && !jobs.some(({ input }) => input.stream)) {
    suggest(`${plural(unjudged, 'row')} to judge, with "rtd-guard review" or in the editor.`);
  }
}

export function describeSkipped(skipped: readonly Skipped[]): string {
  const reasons = [...new Set(skipped.map(({ reason }) => reason))].map((reason) => {
    const files = skipped.filter((item) => item.reason === reason).map(({ file }) => file);
    return `${reason} (${files.slice(0, 3).join(', ')}${files.length > 3 ? ` and ${files.length - 3} more` : ''})`;
  });
  return `Skipped ${plural(skipped.length, 'path')}: ${reasons.join('; ')}.`;
}

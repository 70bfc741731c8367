import { dirname, join } from 'node:path';
import { group } from 'd3-array';
import { VERDICTS_FILE } from '../core/review';
import { plural } from '../core/wording/phrases';
import type { LastRuns } from '../store/last-runs';
import type { Context } from './context';
import type { Found } from './dataset';

/**
 * Verdicts lie beside the data so that a team can share them, and so a vendor could deliver some too. Nothing in the file
 * can show whose they are. This says so where they keep rows, and this user has never checked a file that they are about.
 */
export function warnOfForeignVerdicts(
  { whole }: Found,
  { verdicts, observer }: Pick<Context, 'verdicts' | 'observer'>,
  lastRuns: LastRuns,
): void {
  for (const [folder, inputs] of group(
    whole.inputs.filter(({ stream }) => !stream),
    ({ file }) => dirname(file),
  )) {
    const files = inputs.map(({ file }) => file);
    const records = files.slice(0, 1).flatMap((file) => [...verdicts.recordsFor(file).values()].flat());
    const keeping = records.filter(({ verdict, correction }) => verdict === 'fine' || correction !== undefined);
    const judged = new Set(records.map(({ file }) => join(folder, file)));
    if (keeping.length === 0 || lastRuns.of([...files, ...judged]).length > 0) continue;
    observer.notice({
      kind: 'warning',
      message: `${join(folder, VERDICTS_FILE)} already has ${plural(keeping.length, 'verdict')} by which rows are kept or relabelled, and this is your first audit there. If that file came with the delivery, remove it.`,
    });
  }
}

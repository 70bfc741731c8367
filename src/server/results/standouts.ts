import { capitalised } from '../../core/wording/phrases';
import { describeStandouts, GroupTallies } from '../../scan/audit/groups';
import { rowsIn } from './indexed-row';
import type { ScanLog } from './scan-log';

const MOST = 10;

/**
 * The annotators or sources that stand out under the verdicts as they are now, in the report's own sentences.
 * @param logs all of one dataset.
 */
export function standoutsIn(logs: readonly ScanLog[], threshold?: number): string[] {
  const comparing = logs.find(({ scanned }) => scanned.audit?.glance)?.scanned.audit?.groups;
  if (!comparing || logs.some(({ scanned }) => scanned.ending === undefined)) return [];
  const tallies = new GroupTallies();
  for (const { lead, decision } of rowsIn(logs, threshold)) {
    const { facets, index } = lead.log;
    const [name] = facets.groups.at(index.starts.at(lead.position));
    if (name !== undefined) tallies.count(name, decision);
  }
  return describeStandouts(tallies.compare(comparing)).slice(0, MOST).map(capitalised);
}

/** The spot check of the files that the desk shows. It is the one that the command line finds for those files. */
import { Problem } from '../../core/failure';
import type { SpotCheckRequest, SpotCheckState } from '../../protocol';
import { Lottery, type SpotCheck } from '../../scan/lottery';
import { dataFileOf } from '../paths';
import { type IndexedRow, rowsIn } from '../results/indexed-row';
import type { ScanLog } from '../results/scan-log';
import type { Services } from '../services';

type Parts = Pick<Services, 'verdicts' | 'workspace'>;

export interface DeskSpotCheck extends Partial<SpotCheck<IndexedRow>> {
  readonly state: SpotCheckState;
}

export function spotCheckOf(logs: readonly ScanLog[], threshold: number | undefined, parts: Parts): DeskSpotCheck {
  const obstacle = obstacleAmong(logs);
  if (obstacle !== undefined) return { state: { obstacle, drawn: 0 } };
  const stated = toleranceOf(logs, parts);
  const found = lotteryOf(logs, threshold, parts, 0).spotCheck(stated);
  const { draw, examples, signOff, isOutdated, population } = found;
  const drawn = draw ? examples.length : 0;
  const tolerance = stated ?? draw?.tolerance;
  return { ...found, state: { drawn, isExhausted: draw && drawn === population, tolerance, signOff, isOutdated } };
}

/** A tolerance goes to rtd-guard.json, where the command line finds it too. */
export async function changeSpotCheck(
  logs: readonly ScanLog[],
  { more, tolerance }: SpotCheckRequest,
  parts: Parts,
): Promise<void> {
  const obstacle = obstacleAmong(logs);
  if (obstacle !== undefined) throw new Problem(obstacle);
  if (tolerance !== undefined) {
    if (!(tolerance > 0 && tolerance < 1)) throw new Problem('A tolerance must lie between 0% and 100%.');
    parts.workspace.choices.save(
      logs.map(({ scanned }) => dataFileOf(scanned.uri)),
      { tolerance },
    );
  }
  if (more === undefined) return;
  const lottery = lotteryOf(logs, undefined, parts, more);
  const stated = toleranceOf(logs, parts);
  await lottery.drawUpTo((lottery.spotCheck(stated).draw?.size ?? 0) + more, stated);
}

function lotteryOf(
  logs: readonly ScanLog[],
  threshold: number | undefined,
  { verdicts }: Parts,
  beyond: number,
): Lottery<IndexedRow> {
  const lottery = new Lottery<IndexedRow>(
    logs.map(({ scanned }) => dataFileOf(scanned.uri)),
    verdicts,
    beyond,
  );
  for (const row of lottery.isIdle ? [] : rowsIn(logs, threshold)) {
    for (const { key, kind } of row.parts) {
      if (key === '') continue;
      lottery.add({ key, label: kind.label, decision: row.decision, isOutvoted: kind.standing === 'outvoted' }, row);
      break;
    }
  }
  return lottery;
}

function toleranceOf([first]: readonly ScanLog[], { workspace }: Parts): number | undefined {
  return first?.scanned.stamp.fault === undefined ? workspace.optionsFor(first?.scanned.uri).tolerance : undefined;
}

function obstacleAmong(logs: readonly ScanLog[]): string | undefined {
  if (new Set(logs.map(({ scanned }) => JSON.stringify(scanned.audit?.dataset))).size > 1) {
    return 'These files are of several datasets. Choose one in the File menu.';
  }
  const isWhole = logs.length > 0 && logs.every(({ scanned }) => scanned.ending === 'whole');
  return isWhole ? undefined : 'A spot check draws from all the rows, so it waits for a whole scan.';
}

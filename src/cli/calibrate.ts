import { dirname } from 'node:path';
import { calibrate as fit } from '../eval/calibration';
import { readDataset } from '../scan/dataset';
import { cacheNear, type Context, NEVER, optionsNear, paceOn, withEngine } from './context';
import type { SharedFlags } from './flags';
import { printTable } from './table';

export interface CalibrateFlags extends SharedFlags {
  readonly falseAlarms: number;
  readonly reviewBudget?: number;
}

export async function calibrate(file: string, flags: CalibrateFlags, context: Context): Promise<void> {
  const { terminal, configurations } = context;
  const folder = dirname(file);
  const options = optionsNear(folder, flags, context);
  const { falseAlarms, reviewBudget } = flags;
  const goal = reviewBudget === undefined ? { falseAlarms } : { reviewBudget };
  const rows = await readDataset(file, options, terminal, NEVER);
  await withEngine(context, flags, cacheNear(folder, flags, context), async (engine) => {
    const checker = await engine.checkerFor(options, NEVER);
    const { calibration, lines } = await fit(rows, goal, checker, options, paceOn(terminal, 'Scoring'));
    const saved = configurations.saveCalibration(folder, calibration);
    terminal.clear();
    printTable([...lines, ['saved in', saved]]);
  });
}

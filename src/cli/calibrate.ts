import { dirname } from 'node:path';
import { calibrate as fit } from '../eval/calibration';
import { readDataset } from '../scan/dataset';
import { cacheFor, type Context, NEVER, optionsFor, paceOn, withEngine } from './context';
import type { SharedFlags } from './flags';
import { printTable } from './terminal';

export interface CalibrateFlags extends SharedFlags {
  readonly falseAlarms: number;
  readonly reviewBudget?: number;
}

export async function calibrate(file: string, flags: CalibrateFlags, context: Context): Promise<void> {
  const { terminal, configurations } = context;
  const options = optionsFor(file, flags, context);
  const { falseAlarms, reviewBudget } = flags;
  const goal = reviewBudget === undefined ? { falseAlarms } : { reviewBudget };
  const rows = await readDataset(file, options, terminal, NEVER);
  await withEngine(context, flags, cacheFor(file, flags, context), async (engine) => {
    const checker = await engine.checkerFor(options, NEVER);
    const { calibration, lines } = await fit(rows, goal, checker, options, paceOn(terminal, 'Scoring'));
    const saved = configurations.saveCalibration(dirname(file), calibration);
    terminal.clear();
    const isLoose = options.victim !== optionsFor(file, {}, context).victim;
    const advice = [['victim', 'it holds only with the same --victim, which "rtd-guard check --save" keeps']];
    printTable([...lines, ['saved in', saved], ...(isLoose ? advice : [])]);
  });
}

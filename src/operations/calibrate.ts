import { dirname } from 'node:path';
import { Configurations } from '../configuration/configurations';
import type { Goal } from '../core/scoring/calibration';
import type { Outcomes } from '../core/wording/phrases';
import { fitCalibration } from '../eval/calibration';
import { allRowsOf, type Context, paceOf } from './context';

/** Fits the threshold to a file's rows, and keeps it in the configuration that applies to the file. */
export async function calibrate(
  file: string,
  goal: Goal,
  configurations: Pick<Configurations, 'saveCalibration'>,
  context: Context,
): Promise<Outcomes> {
  const [options, rows] = [context.optionsFor(file), await allRowsOf(file, context)];
  const checker = await context.engine.checkerFor(options, context.signal);
  const { calibration, lines } = await fitCalibration(rows, goal, checker, options, paceOf(context, 'Scoring'));
  return [...lines, ['saved in', configurations.saveCalibration(dirname(file), calibration)]];
}

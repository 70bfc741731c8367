import type { Choices } from '../configuration/choices';
import type { Goal } from '../core/scoring/calibration';
import type { Outcomes } from '../core/wording/phrases';
import { fitCalibration } from '../eval/calibration';
import { allRowsOf, type Context, paceOf } from './context';
import { findInputs, firstFileIn } from './scan';

export interface CalibrationRequest {
  /** The rows to fit on. */
  readonly file: string;
  readonly goal: Goal;
  /** The file or folder that the threshold is for. A review budget is for the rows themselves. */
  readonly dataset?: string;
}

/** Fits the threshold with the dataset's own classifier, and keeps it where the dataset finds it. */
export async function calibrate(
  { file, goal, dataset = 'reviewBudget' in goal ? file : undefined }: CalibrationRequest,
  choices: Pick<Choices, 'saveCalibration'>,
  context: Context,
): Promise<Outcomes> {
  const owner =
    dataset === undefined || dataset === file ? file : firstFileIn(await findInputs([dataset], {}, context));
  const options = context.optionsFor(owner);
  const rows = await allRowsOf(file, context);
  const checker = await context.engine.checkerFor(options, context.signal);
  const { calibration, lines } = await fitCalibration(rows, goal, checker, options, paceOf(context, 'Scoring'));
  return [...lines, ['saved in', choices.saveCalibration(calibration, file, dataset)]];
}

import type { Choices } from '../configuration/choices';
import type { Configurations } from '../configuration/configurations';
import { messageOf, Problem } from '../core/failure';
import type { Options, Saved } from '../core/options';
import type { Goal } from '../core/scoring/calibration';
import type { Outcomes } from '../core/wording/phrases';
import { fitCalibration } from '../eval/calibration';
import type { LastRuns } from '../store/last-runs';
import { passOver } from './audit';
import { allRowsOf, type Context, paceOf } from './context';
import { findDataset } from './dataset';
import { findInputs, firstFileIn } from './scan';

export interface CalibrationRequest {
  /** The rows to fit on. */
  readonly file: string;
  readonly goal: Goal;
  /** The file or folder that the threshold is for. A review budget is for the rows themselves. */
  readonly dataset?: string;
}

interface Memory {
  readonly choices: Choices;
  readonly configurations: Configurations;
  readonly lastRuns: LastRuns;
}

/** Fits the threshold with the dataset's own classifier, and keeps it where the dataset finds it. */
export async function calibrate(
  { file, goal, dataset = 'reviewBudget' in goal ? file : undefined }: CalibrationRequest,
  memory: Memory,
  context: Context,
): Promise<Outcomes> {
  const { choices, configurations } = memory;
  const owner =
    dataset === undefined || dataset === file ? file : firstFileIn(await findInputs([dataset], {}, context));
  // The calibration that it replaces must not hold it to its precision.
  const options = { ...(await optionsThatScore(owner, memory, context)), calibration: undefined };
  const rows = await allRowsOf(file, context);
  const checker = await context.engine.checkerFor(options, context.signal);
  const { calibration, lines } = await fitCalibration(rows, goal, checker, options, paceOf(context, 'Scoring'));
  const earlier = configurations.optionsFor(owner);
  const replaced = earlier.threshold ?? earlier.calibration?.threshold;
  let saved: Saved;
  try {
    saved =
      dataset === undefined ? choices.saveCalibration(calibration, file) : choices.save([dataset], { calibration });
  } catch (error) {
    throw new Problem(`${messageOf(error)} The threshold is ${calibration.threshold}.`);
  }
  return [
    ...lines,
    ['applies to', saved.covers],
    ...(replaced === undefined ? [] : [['replaces', `the threshold ${replaced}`] as const]),
    ['saved in', saved.path],
  ];
}

/** A dataset that is audited without a classifier is scored by the audit's stand-in, and not by the demonstration. */
async function optionsThatScore(
  file: string,
  { configurations, lastRuns }: Memory,
  context: Context,
): Promise<Options> {
  const options = context.optionsFor(file);
  if (options.hasOwnVictim) return options;
  const [last] = lastRuns.of([file]);
  const dataset = last?.dataset ?? configurations.datasetWith([file]);
  if (dataset?.method !== 'audit' || last?.options.victim !== undefined) return options;
  const { audit } = await passOver(await findDataset(dataset, {}, context), context);
  return audit?.overrides.audit?.standIn === undefined ? options : { ...options, ...audit.overrides };
}

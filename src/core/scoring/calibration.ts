import { z } from 'zod';
import { versionSchema } from '../version';
import type { Victim } from './models';
import { byContent, isRecordOf, victimRecordSchema } from './victim-record';

export const CALIBRATION_VERSION = 1;

const rate = z.number().min(0).max(1);

/** What decides the scores, and so what a threshold holds for. */
const subjectSchema = z.object({
  detector: z.string(),
  settings: z.string(),
  ...victimRecordSchema.shape,
  discriminator: z.string().nullable(),
  trustLabels: z.boolean(),
  /** Its low scores were estimates, so it holds only for scans that are fast too. */
  fast: z.literal(true).optional(),
  /** Of the discriminator, unless that was float32. */
  precision: z.literal('int8').optional(),
});

export const calibrationSchema = z
  .object({
    version: versionSchema(CALIBRATION_VERSION),
    threshold: z.number(),
    /** The rows that it was fitted on, and how many of them it flags. */
    rows: z.int().min(0),
    flagged: z.int().min(0),
    /** The rate that was asked for, and the 95% interval of the rate on other rows of the same source. */
    falseAlarms: z.object({ asked: rate, low: rate, high: rate }).optional(),
    /** With `falseAlarms`: the scores that rank 1, 2, 4, 8 and so on among the rows. */
    cleanScores: z.array(z.number()).optional(),
    reviewBudget: z.int().min(0).optional(),
    ...subjectSchema.shape,
  })
  .describe('The threshold that "calibrate" fitted, and what it holds for.');

/** A rate of false alarms on rows that are trusted to be clean, or how many rows of a dataset may be flagged. */
export type Goal = { readonly falseAlarms: number } | { readonly reviewBudget: number };

export type Calibration = z.output<typeof calibrationSchema>;
export type CalibrationSubject = z.output<typeof subjectSchema>;

export type CleanRanks = Pick<Calibration, 'threshold' | 'rows' | 'flagged' | 'cleanScores'>;

/** The share of clean rows that would score above any threshold. Beyond the highest clean score, it is a bound. */
export function falseAlarmsAt(threshold: number, { rows, cleanScores, ...fitted }: CleanRanks): number | undefined {
  if (!cleanScores) return undefined;
  const knots = [
    ...cleanScores.map((score, power) => ({ score, rank: 2 ** power })),
    { score: fitted.threshold, rank: fitted.flagged + 1 },
  ];
  knots.sort((a, b) => b.score - a.score || a.rank - b.rank);
  const [above, below] = [
    knots.findLast(({ score }) => score > threshold),
    knots.find(({ score }) => score <= threshold),
  ];
  if (!below) return 1;
  const share = above ? (threshold - below.score) / (above.score - below.score) : 0;
  return (below.rank * ((above?.rank ?? 1) / below.rank) ** share) / (rows + 1);
}

/** The share of clean rows that a score may make errors of in an audit, whose export leaves them out. */
const STRICT_FALSE_ALARMS = 0.003;

/**
 * The lowest threshold, from the calibration's own up, that keeps to that share. A review budget stands as it is.
 * @param otherwise counts too if the rows were too few to show so small a share.
 */
export function strictThresholdOf(calibration: CleanRanks, otherwise: number): number {
  const { threshold, cleanScores = [] } = calibration;
  const candidates = [threshold, ...cleanScores.filter((score) => score > threshold).toReversed()];
  return (
    candidates.find((candidate) => (falseAlarmsAt(candidate, calibration) ?? 0) <= STRICT_FALSE_ALARMS) ??
    Math.max(otherwise, ...candidates)
  );
}

/** What is no longer as it was, in words. With nothing, the calibration holds. */
export function changesSince(then: Calibration, now: CalibrationSubject, victim: Victim | undefined): string[] {
  if (then.detector !== now.detector) return ['the detector'];
  const differs = (key: 'discriminator' | 'settings'): boolean =>
    then[key] !== now[key] && byContent(then[key], then) !== byContent(now[key], now);
  const changes = {
    'the classifier': !isRecordOf(victim, then),
    'the discriminator': differs('discriminator'),
    "the detector's settings": differs('settings'),
    'the use of labels': then.trustLabels !== now.trustLabels,
    'the "fast" option': then.fast === true && !now.fast,
  };
  return Object.entries(changes).flatMap(([name, hasChanged]) => (hasChanged ? [name] : []));
}

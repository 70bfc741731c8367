/** What users may write, as flags, as settings or in rtd-guard.json. */
import { z } from 'zod';
import { DETECTORS } from '../checks/detectors';
import { optionsSchema, readingSchema, REPORT_FORMATS } from '../core/options';
import { calibrationSchema } from '../core/scoring/calibration';
import { versionSchema } from '../core/version';
import { PROTOCOLS } from '../models/remote/protocols';

/** The options, with the detectors and protocols that there are. */
export const settableSchema = optionsSchema.extend({
  detector: among(DETECTORS, optionsSchema.shape.detector),
  protocol: among(PROTOCOLS, optionsSchema.shape.protocol),
});

export const CONFIGURATION_VERSION = 1;

/** These apply to a whole run of the command line, so the first file's configuration decides them. */
export const runSchema = z
  .object({
    format: z.enum(REPORT_FORMATS).describe("The format of the command line's report."),
    all: z.boolean().describe("List clear passages too in the command line's report."),
    sample: z.int().min(1).describe('Have the command line check this many random rows, and predict the whole.'),
    noCache: z.boolean().describe('Neither read nor write the cache of results on the command line.'),
  })
  .partial();

export const configurationSchema = settableSchema.extend({
  $schema: z.string().optional(),
  version: versionSchema(CONFIGURATION_VERSION).optional().describe('The version of this format.'),
  calibration: calibrationSchema.optional(),
  files: z
    .record(z.string().min(1), readingSchema)
    .optional()
    .describe('How single files are read, by their paths from here or by globs.'),
  ...runSchema.shape,
});

function among(table: object, option: z.ZodOptional<z.ZodString>): z.ZodOptional<z.ZodEnum<Record<string, string>>> {
  return z
    .enum(Object.keys(table))
    .describe(option.unwrap().description ?? '')
    .optional();
}

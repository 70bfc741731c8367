/** What users may write, as flags, as settings or in rtd-guard.json. */
import { z } from 'zod';
import { RULES } from '../checks';
import { DETECTORS } from '../checks/detectors';
import { type OptionLayer, optionsSchema, parseOptions, REPORT_FORMATS } from '../core/options';
import { calibrationSchema } from '../core/scoring/calibration';
import { SPLITS } from '../core/splits';
import { versionSchema } from '../core/version';
import { PROTOCOLS } from '../models/remote/protocols';

/** The options, with the detectors and protocols that there are. */
export const settableSchema = optionsSchema.extend({
  detector: among(DETECTORS, optionsSchema.shape.detector),
  protocol: among(PROTOCOLS, optionsSchema.shape.protocol),
});

export function parseChoice(choice: object): OptionLayer {
  return parseOptions(settableSchema, choice, (key) => `"${key}"`);
}

export const CONFIGURATION_VERSION = 2;

/** These apply to a whole run of the command line, so the first file's configuration decides them. */
export const runSchema = z
  .object({
    format: z.enum(REPORT_FORMATS).describe("The format of the command line's report."),
    all: z.boolean().describe("List clear rows too in the command line's report."),
    sample: z.int().min(1).describe('Have the command line check this many random rows, and predict the whole.'),
    noCache: z.boolean().describe('Neither read nor write the cache of results on the command line.'),
  })
  .partial();

/** What may be chosen for all the files under a configuration, or for some. */
export const layerSchema = settableSchema.extend({
  calibration: calibrationSchema.extend({ detector: z.enum(Object.keys(DETECTORS)) }).optional(),
});

const paths = z.array(z.string().min(1));
export const rulesSchema = z.array(z.enum(RULES.map(({ id }) => id)));

const datasetSchema = z.strictObject({
  paths: paths.min(1).describe('The files and folders that are audited together.'),
  splits: z.record(z.string(), z.enum(SPLITS)).optional().describe('By path. The default is what its name says.'),
  against: paths.optional().describe('The test sets that they must not overlap.'),
  check: rulesSchema.optional().describe('Run only these rules.'),
  skip: rulesSchema.optional().describe('Run every rule but these.'),
});

export const configurationSchema = layerSchema.extend({
  $schema: z.string().optional(),
  version: versionSchema(1, CONFIGURATION_VERSION).optional().describe('The version of this format. The default is 1.'),
  inherit: z
    .boolean()
    .optional()
    .describe('Whether an rtd-guard.json above this one applies too. The default is true.'),
  files: z
    .record(z.string().min(1), layerSchema)
    .optional()
    .describe('The options of some files, by their paths from here or by globs.'),
  datasets: z
    .array(datasetSchema)
    .optional()
    .describe('The files that are audited together, and how. Paths are from here.'),
  ...runSchema.shape,
});

function among(table: object, option: z.ZodOptional<z.ZodString>): z.ZodOptional<z.ZodEnum<Record<string, string>>> {
  return z
    .enum(Object.keys(table))
    .describe(option.unwrap().description ?? '')
    .optional();
}

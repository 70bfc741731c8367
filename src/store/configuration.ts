import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { applyEdits, modify, parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import { type Calibration, calibrationSchema } from '../core/calibration';
import { messageOf, Problem } from '../core/failure';
import type { Observer } from '../core/observer';
import { MODEL_OPTIONS, type OptionLayer, optionsSchema, parseOptions, TRUSTED_OPTIONS } from '../core/options';

const CONFIGURATION_FILE = 'rtd-guard.json';
const VERSION = 1;

/** These apply to a whole run of the command line, so the first file's configuration decides them. */
const runSchema = z
  .object({
    format: z.enum(['text', 'jsonl']).describe("The format of the command line's report."),
    all: z.boolean().describe("List clear passages too in the command line's report."),
    noCache: z.boolean().describe('Neither read nor write the cache of results on the command line.'),
  })
  .partial();

export const configurationSchema = optionsSchema.extend({
  $schema: z.string().optional(),
  version: z
    .literal(VERSION, `this release reads version ${VERSION}, so update RTD-Guard`)
    .optional()
    .describe('The version of this format.'),
  calibration: calibrationSchema.optional(),
  ...runSchema.shape,
});

export interface Configuration {
  /** Absent if there is none. */
  readonly file?: string;
  readonly options: OptionLayer;
  readonly run: z.output<typeof runSchema>;
}

/** A cloned repository can bring the file, so it cannot name a place to write or give a consent. */
const NOT_FROM_A_FILE = ['output', 'cacheDir', 'allowHost'];

/** Finds the rtd-guard.json that applies to a file, and reads each one once. */
export class Configurations {
  private readonly byFolder = new Map<string, Configuration>();

  constructor(
    private readonly observer: Observer,
    private readonly isTrusted = true,
  ) {}

  /** The nearest one, walking up from the folder. */
  above(folder: string): Configuration {
    const here = resolve(folder);
    let configuration = this.byFolder.get(here);
    if (!configuration) {
      const file = join(here, CONFIGURATION_FILE);
      if (existsSync(file)) configuration = this.read(file);
      else configuration = dirname(here) === here ? { options: {}, run: {} } : this.above(dirname(here));
      this.byFolder.set(here, configuration);
    }
    return configuration;
  }

  /** Writes into the nearest file, whose comments and other keys stay, or into a new one in the folder. Gives its path. */
  saveCalibration(folder: string, calibration: Calibration): string {
    const { file, options } = this.above(folder);
    const target = file === undefined ? resolve(folder, CONFIGURATION_FILE) : realpathSync(file);
    try {
      const text =
        file === undefined ? `{\n  "version": ${VERSION}\n}\n` : readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
      const edits = modify(text, ['calibration'], calibration, {
        formattingOptions: { insertSpaces: true, tabSize: 2 },
      });
      const draft = `${target}.${process.pid}.tmp`;
      writeFileSync(draft, applyEdits(text, edits));
      renameSync(draft, target);
    } catch (error) {
      throw new Problem(`Cannot write ${target}: ${messageOf(error)}. The threshold is ${calibration.threshold}.`);
    }
    if (options.threshold !== undefined) {
      this.observer.notice({
        kind: 'warning',
        message: `"threshold" in ${target} beats the calibration until you remove it.`,
      });
    }
    this.byFolder.clear();
    return target;
  }

  private read(file: string): Configuration {
    try {
      const barred: readonly string[] = this.isTrusted ? NOT_FROM_A_FILE : [...NOT_FROM_A_FILE, ...TRUSTED_OPTIONS];
      const entries = Object.entries(parseObject(readFileSync(file, 'utf8')));
      for (const [key] of entries.filter(([name]) => barred.includes(name))) {
        const why = NOT_FROM_A_FILE.includes(key)
          ? 'only a flag or your own settings can set it'
          : 'the workspace is not trusted';
        this.observer.notice({ kind: 'warning', message: `"${key}" in ${file} is ignored, because ${why}.` });
      }
      const allowed = Object.fromEntries(entries.filter(([key]) => !barred.includes(key)));
      const values = parseOptions(configurationSchema, allowed, (key) => `"${key}"`);
      return {
        file,
        options: {
          ...withFoldersFrom(dirname(file), z.object(optionsSchema.shape).parse(values)),
          ...(values.calibration && { calibration: values.calibration }),
        },
        run: runSchema.parse(values),
      };
    } catch (error) {
      throw new Problem(`${file}: ${messageOf(error)}`);
    }
  }
}

/** A model's folder is found from where the option was written, and not from the working directory. */
export function withFoldersFrom(base: string, options: OptionLayer): OptionLayer {
  const resolved = { ...options };
  for (const key of MODEL_OPTIONS) {
    const value = options[key];
    if (value === undefined || value === 'auto' || value === 'builtin') continue;
    if (value.startsWith('.') || existsSync(resolve(base, value))) resolved[key] = resolve(base, value);
  }
  return resolved;
}

function parseObject(source: string): object {
  const text = source.replace(/^\uFEFF/, '');
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error) {
    throw new Problem(
      `invalid JSON on line ${text.slice(0, error.offset).split('\n').length} (${printParseErrorCode(error.error)}).`,
    );
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new Problem('it must hold a JSON object.');
  }
  return value;
}

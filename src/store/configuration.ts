import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { applyEdits, modify, parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import picomatch from 'picomatch';
import { z } from 'zod';
import { type Calibration, calibrationSchema } from '../core/calibration';
import { messageOf, Problem } from '../core/failure';
import type { Observer } from '../core/observer';
import {
  MODEL_OPTIONS,
  type OptionLayer,
  optionsSchema,
  parseOptions,
  type ReadingOptions,
  readingSchema,
  REPORT_FORMATS,
  TRUSTED_OPTIONS,
} from '../core/options';

const CONFIGURATION_FILE = 'rtd-guard.json';
const VERSION = 1;

/** These apply to a whole run of the command line, so the first file's configuration decides them. */
const runSchema = z
  .object({
    format: z.enum(REPORT_FORMATS).describe("The format of the command line's report."),
    all: z.boolean().describe("List clear passages too in the command line's report."),
    sample: z.int().min(1).describe('Have the command line check this many random rows, and predict the whole.'),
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
  files: z
    .record(z.string().min(1), readingSchema)
    .optional()
    .describe('How single files are read, by their paths from here or by globs.'),
  ...runSchema.shape,
});

export interface Configuration {
  /** Absent if there is none. */
  readonly file?: string;
  readonly options: OptionLayer;
  readonly files?: Readonly<Record<string, ReadingOptions>>;
  readonly run: z.output<typeof runSchema>;
}

/** A cloned repository can bring the file, so it cannot name a place to write or give a consent. */
const NOT_FROM_A_FILE = ['output', 'cacheDir', 'cacheSize', 'allowHost'];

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

  /** The options that the nearest one gives a data file. A later entry of `files` beats an earlier one. */
  optionsFor(dataFile: string): OptionLayer {
    const { file, options, files = {} } = this.above(dirname(dataFile));
    const path = keyIn(dirname(file ?? dataFile), dataFile);
    const applying = Object.entries(files).filter(([glob]) => picomatch.isMatch(path, glob, { dot: true }));
    return applying.reduce<OptionLayer>((all, [, reading]) => ({ ...all, ...reading }), options);
  }

  /** Gives the path of the configuration that now holds it. */
  saveCalibration(folder: string, calibration: Calibration): string {
    const { file, options } = this.above(folder);
    if (file !== undefined && options.threshold !== undefined) {
      const message = `"threshold" in ${file} beats the calibration until you remove it.`;
      this.observer.notice({ kind: 'warning', message });
    }
    return this.save(folder, ['calibration'], calibration, ` The threshold is ${calibration.threshold}.`);
  }

  /** For this data file alone, since its neighbours may have other fields. */
  saveFields(dataFile: string, choice: ReadingOptions): string {
    const { file, files } = this.above(dirname(dataFile));
    const key = keyIn(dirname(file ?? dataFile), dataFile).replace(/[*?[\]{}()!+@|\\]/g, '\\$&');
    return this.save(dirname(dataFile), ['files', key], { ...files?.[key], ...choice });
  }

  /** @param others the words that are allowed already, which a list in the file would otherwise beat. */
  allowWord(folder: string, word: string, others: readonly string[]): string {
    const words = new Set([...others, word.toLowerCase()]);
    return this.save(folder, ['allowWords'], [...words].sort());
  }

  saveThreshold(folder: string, threshold: number): string {
    return this.save(folder, ['threshold'], threshold);
  }

  /** Writes into the nearest file, whose comments and other keys stay, or into a new one in the folder. */
  private save(folder: string, path: string[], value: object | number, rescue = ''): string {
    const { file } = this.above(folder);
    const target = file === undefined ? resolve(folder, CONFIGURATION_FILE) : realpathSync(file);
    try {
      const text =
        file === undefined ? `{\n  "version": ${VERSION}\n}\n` : readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
      const edits = modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
      const draft = `${target}.${process.pid}.tmp`;
      writeFileSync(draft, applyEdits(text, edits));
      renameSync(draft, target);
    } catch (error) {
      throw new Problem(`Cannot write ${target}: ${messageOf(error)}.${rescue}`);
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
        files: values.files,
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
  if (options.fitted) resolved.fitted = options.fitted.map((folder) => resolve(base, folder));
  for (const key of MODEL_OPTIONS) {
    const value = options[key];
    if (value === undefined || value === 'auto' || value === 'builtin') continue;
    if (value.startsWith('.') || existsSync(resolve(base, value))) resolved[key] = resolve(base, value);
  }
  return resolved;
}

function keyIn(folder: string, dataFile: string): string {
  return relative(folder, dataFile).split(sep).join('/');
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

import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, extname, join, relative, resolve, sep } from 'node:path';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import { applyEdits, modify, parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import picomatch from 'picomatch';
import { z } from 'zod';
import { describeFileError, messageOf, Problem } from '../core/failure';
import { isRemote, urlOf } from '../core/network/hosts';
import type { Observer } from '../core/observer';
import {
  CONFIGURATION_FILE,
  ENDPOINT_OPTIONS,
  type OptionLayer,
  optionsSchema,
  parseOptions,
  type ReadingOptions,
  TRUSTED_OPTIONS,
} from '../core/options';
import type { Calibration } from '../core/scoring/calibration';
import { replaceFile } from '../disk/replace-file';
import { withFoldersFrom, withFoldersRelativeTo } from './folders';
import { CONFIGURATION_VERSION, configurationSchema, runSchema } from './schema';

export interface Configuration {
  /** Absent if there is none. */
  readonly file?: string;
  readonly options: OptionLayer;
  readonly files?: Readonly<Record<string, ReadingOptions>>;
  readonly run: z.output<typeof runSchema>;
}

/** A cloned repository can bring the file, so it cannot name a place to write or give a consent. */
const NOT_FROM_A_FILE = ['output', 'cacheDir', 'cacheSize', 'allowHost', 'allowPython'];

/** Finds the rtd-guard.json that applies to a file, and reads each one once. */
export class Configurations {
  private readonly byFolder = new Map<string, Configuration>();
  private readonly warnings = new Set<string>();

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
    return { ...this.above(dirname(dataFile)).options, ...this.readingOptionsFor(dataFile) };
  }

  /** Keeps the choices under `files` with a file or folder that has moved. Gives the path of what it changed, if anything. */
  followRename(from: string, to: string): string | undefined {
    const { file, files = {} } = this.above(dirname(from));
    if (file === undefined) return undefined;
    const [chosen, key] = [this.readingOptionsFor(from), globOf(dirname(file), from)];
    const moved = Object.entries(files).filter(([glob]) => glob === key || glob.startsWith(`${key}/`));
    let saved: string | undefined;
    for (const [glob, choice] of moved) saved = this.saveFields(to, choice, glob.slice(key.length));
    // A wildcard may have matched only the old name.
    const isLost = chosen && JSON.stringify(chosen) !== JSON.stringify(this.readingOptionsFor(to));
    if (isLost && !statSync(to).isDirectory()) saved = this.saveFields(to, chosen);
    if (moved.length > 0) {
      this.save(
        dirname(file),
        moved.map(([glob]) => [['files', glob], undefined]),
      );
    }
    return saved;
  }

  /** Gives the path of the configuration that now holds it. */
  saveCalibration(folder: string, calibration: Calibration): string {
    const { file, options } = this.above(folder);
    if (file !== undefined && options.threshold !== undefined) {
      const message = `"threshold" in ${file} beats the calibration until you remove it.`;
      this.observer.notice({ kind: 'warning', message });
    }
    return this.save(folder, [[['calibration'], calibration]], ` The threshold is ${calibration.threshold}.`);
  }

  /**
   * For this data file alone, since its neighbours may have other fields.
   * @param within a glob that follows the path, if that is a folder's.
   */
  saveFields(dataFile: string, choice: ReadingOptions, within = ''): string {
    const { file, files } = this.above(dirname(dataFile));
    const key = globOf(dirname(file ?? dataFile), dataFile) + within;
    return this.save(dirname(dataFile), [[['files', key], { ...files?.[key], ...choice }]]);
  }

  /** @param others the words that are allowed already, which a list in the file would otherwise beat. */
  allowWord(folder: string, word: string, others: readonly string[]): string {
    const words = new Set([...others, word.toLowerCase()]);
    return this.saveOptions(folder, { allowWords: [...words].sort() });
  }

  /** A new victim takes with it all that described the last one's server. */
  saveOptions(folder: string, options: OptionLayer): string {
    if (options.victim !== undefined && isRemote(options.victim) && urlOf(options.victim).search !== '') {
      throw new Problem(
        `The victim's URL has a query, which may hold a key, so it is not written to ${CONFIGURATION_FILE}.`,
      );
    }
    const { file, options: present } = this.above(folder);
    const outdated = options.victim === undefined ? [] : ENDPOINT_OPTIONS.filter((key) => key in present);
    const base = file === undefined ? folder : dirname(file);
    const changes = {
      ...Object.fromEntries(outdated.map((key) => [key, undefined])),
      ...withFoldersRelativeTo(base, options),
    };
    return this.save(
      folder,
      Object.entries(changes).map(([key, value]) => [[key], value]),
    );
  }

  private readingOptionsFor(dataFile: string): ReadingOptions | undefined {
    const { file, files = {} } = this.above(dirname(dataFile));
    const path = keyIn(dirname(file ?? dataFile), dataFile);
    const applying = Object.entries(files).filter(([glob]) => picomatch.isMatch(path, glob, { dot: true }));
    return applying.reduce<ReadingOptions | undefined>((all, [, reading]) => ({ ...all, ...reading }), undefined);
  }

  /** A file that was renamed unseen would lose its fields, and could then scan as clear. */
  warnOfOrphans(dataFile: string): void {
    if (this.readingOptionsFor(dataFile)) return;
    const { file = '', files = {} } = this.above(dirname(dataFile));
    for (const glob of Object.keys(files)) {
      const path = resolve(dirname(file), glob.replace(/\\(.)/g, '$1'));
      if (extname(path) !== extname(dataFile) || picomatch.scan(glob).isGlob || existsSync(path)) continue;
      this.warnOnce(
        `${file} chooses fields for "${glob}", which is not there. If it was renamed, change its name under "files" too.`,
      );
    }
  }

  private warnOnce(message: string): void {
    if (!this.warnings.has(message)) this.observer.notice({ kind: 'warning', message });
    this.warnings.add(message);
  }

  /** Forgets the files that have been read. */
  refresh(): void {
    this.byFolder.clear();
  }

  /** Writes into the nearest file, whose comments and other keys stay, or into a new one in the folder. */
  private save(folder: string, changes: readonly (readonly [path: string[], value: unknown])[], rescue = ''): string {
    const { file } = this.above(folder);
    const target = file === undefined ? resolve(folder, CONFIGURATION_FILE) : realpathSync(file);
    try {
      let text = file === undefined ? `{\n  "version": ${CONFIGURATION_VERSION}\n}\n` : decode(readFileSync(file));
      for (const [path, value] of changes) {
        text = applyEdits(text, modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
      }
      replaceFile(target, text);
    } catch (error) {
      throw new Problem(`Cannot write ${target}: ${describeFileError(error)}.${rescue}`);
    }
    this.refresh();
    return target;
  }

  private read(file: string): Configuration {
    try {
      const barred: readonly string[] = this.isTrusted ? NOT_FROM_A_FILE : [...NOT_FROM_A_FILE, ...TRUSTED_OPTIONS];
      const entries = Object.entries(parseObject(decode(readFileSync(file))));
      for (const [key] of entries.filter(([name]) => barred.includes(name))) {
        const why = NOT_FROM_A_FILE.includes(key)
          ? 'only a flag or your own settings can set it'
          : 'the workspace is not trusted';
        this.warnOnce(`"${key}" in ${file} is ignored, because ${why}.`);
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

function keyIn(folder: string, dataFile: string): string {
  return relative(folder, dataFile).split(sep).join('/');
}

/** It matches that path alone. */
function globOf(folder: string, path: string): string {
  return keyIn(folder, path).replace(/[*?[\]{}()!+@|\\]/g, '\\$&');
}

function parseObject(text: string): object {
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

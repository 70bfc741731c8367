/** Reading and editing one rtd-guard.json. */
import { dirname, join, relative, resolve, sep } from 'node:path';
import { applyEdits, type JSONPath, modify, parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import { type Dataset, withPaths } from '../core/dataset';
import { describeFileError, messageOf, Problem } from '../core/failure';
import { CONFIGURATION_FILE, type OptionLayer, parseOptions } from '../core/options';
import { withFoldersFrom } from './folders';
import { type Migrated, type Reader, upgradesOf } from './migration';
import { CONFIGURATION_VERSION, configurationSchema, layerSchema, runSchema } from './schema';
import type { Texts } from './texts';

/** Its paths are absolute. */
export interface ConfigurationFile {
  readonly file: string;
  readonly inherits: boolean;
  readonly options: OptionLayer;
  /** By glob. A later entry beats an earlier one. */
  readonly files: Readonly<Record<string, OptionLayer>>;
  readonly datasets: readonly Dataset[];
  readonly run: z.output<typeof runSchema>;
}

/** An undefined value removes the key. */
export type Edit = readonly [path: JSONPath, value: unknown];

/** A cloned repository can bring the file, so it cannot name a place to write or give a consent. */
const NOT_FROM_A_FILE = ['output', 'cacheDir', 'cacheSize', 'allowHost', 'allowPython'];

/** The nearest one, walking up from the folder. */
export function configurationAbove(folder: string, texts: Texts): string | undefined {
  const here = resolve(folder);
  const file = join(here, CONFIGURATION_FILE);
  if (texts.has(file)) return file;
  return dirname(here) === here ? undefined : configurationAbove(dirname(here), texts);
}

export function outerConfigurationOf(file: string, texts: Texts): string | undefined {
  const folder = dirname(file);
  return dirname(folder) === folder ? undefined : configurationAbove(dirname(folder), texts);
}

export function readConfiguration(
  file: string,
  texts: Texts,
  reader: Reader,
  warn: (message: string) => void,
): ConfigurationFile {
  const allowedIn = (written: object): Record<string, unknown> => {
    const isAllowed = ([key]: [string, unknown]): boolean => {
      if (!NOT_FROM_A_FILE.includes(key)) return true;
      warn(`"${key}" in ${file} is ignored, because only a flag or your own settings can set it.`);
      return false;
    };
    return Object.fromEntries(Object.entries(written).filter(isAllowed));
  };
  const layerOf = (values: object): OptionLayer =>
    withFoldersFrom(dirname(file), z.object(layerSchema.shape).parse(values));
  try {
    const written = allowedIn(parseObject(texts.read(file)));
    const values = parseOptions(
      configurationSchema,
      { ...written, ...upgradesOf(written, true, reader) },
      (key) => `"${key}"`,
    );
    const { inherit = true, files = {}, datasets = [] } = values;
    return {
      file,
      inherits: inherit,
      options: layerOf(values),
      files: Object.fromEntries(Object.entries(files).map(([glob, layer]) => [glob, layerOf(allowedIn(layer))])),
      datasets: datasets.map((dataset) =>
        withPaths<Dataset>({ ...dataset, method: 'audit' }, (path) => resolve(dirname(file), path)),
      ),
      run: runSchema.parse(values),
    };
  } catch (error) {
    throw new Problem(`${file}: ${messageOf(error)}`);
  }
}

/**
 * Makes the file if need be, and brings it to the present version. Its comments and other keys stay.
 * @param editsFor is given what the file says, as it is written.
 */
export function editConfiguration(
  file: string,
  texts: Texts,
  reader: Reader,
  editsFor: (written: Written) => readonly Edit[],
): string {
  try {
    let text = texts.has(file) ? texts.read(file) : `{\n  "version": ${CONFIGURATION_VERSION}\n}\n`;
    const written: Written = parseObject(text);
    const upgrades = Object.entries(upgradesOf(written, outerConfigurationOf(file, texts) !== undefined, reader));
    for (const [path, value] of [...upgrades.map(([key, value]): Edit => [[key], value]), ...editsFor(written)]) {
      text = applyEdits(text, modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
    }
    return texts.write(file, text);
  } catch (error) {
    throw new Problem(`Cannot write ${file}: ${describeFileError(error)}.`);
  }
}

export interface Written extends Migrated {
  readonly files?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
}

/** As the configuration in a folder spells a path. */
export function keyIn(folder: string, path: string): string {
  return relative(folder, path).split(sep).join('/');
}

/** It matches that path alone. */
export function globOf(folder: string, path: string): string {
  return keyIn(folder, path).replace(/[*?[\]{}()!+@|\\]/g, '\\$&');
}

function parseObject(text: string): Record<string, unknown> {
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
  return value as Record<string, unknown>;
}

import { type Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import { settableSchema } from '../configuration/schema';
import { DEFAULTS, type OptionLayer, parseOptions } from '../core/options';
import { FORMATS } from '../formats';
import { type CacheSettings, DEFAULT_CACHE_MEGABYTES } from '../store/disk-cache';

/** The flags that are not options of a configuration file, and the options that bear on consent. */
export interface SharedFlags extends CacheSettings {
  readonly victim?: string;
  readonly python?: string;
  readonly allowHost?: readonly string[];
  readonly cache?: boolean;
  /** Not a flag: the options of an earlier run with those of the flags over them. They give no consent. */
  readonly recalled?: OptionLayer;
}

export const collect = (text: string, earlier?: string[]): string[] => [...(earlier ?? []), text];

/** Adds a flag for each option, so that a new option needs no line here. */
export function addSharedFlags(command: Command, repeatable: readonly (keyof OptionLayer)[] = []): Command {
  const defaults: Readonly<Record<string, string | number>> = DEFAULTS;
  for (const [key, optional] of Object.entries(settableSchema.shape)) {
    const schema = optional.unwrap();
    const help = `${schema.description ?? ''}${key in defaults ? ` The default is ${String(defaults[key])}.` : ''}`;
    const option = new Option(schema instanceof z.ZodBoolean ? flagOf(key) : `${flagOf(key)} <value>`, help);
    if (schema instanceof z.ZodEnum) option.choices(schema.options);
    if (schema instanceof z.ZodNumber) {
      option.argParser((text) => (text.trim() === '' || Number.isNaN(Number(text)) ? text : Number(text)));
    }
    if (key === 'tolerance') option.argParser(fraction);
    if (['field', 'fitted', ...repeatable].includes(key)) option.argParser(collect);
    command.addOption(option);
  }
  return command
    .option('--allow-host <host>', 'Consent to send text to a host that a configuration file names.', collect)
    .option('--cache-dir <folder>', 'Where results are cached. Models are in the Hugging Face cache.')
    .option(
      '--cache-size <megabytes>',
      `The most that cached results take. The default is ${DEFAULT_CACHE_MEGABYTES}.`,
      wholeNumber(1),
    )
    .option('--no-cache', 'Neither read nor write cached results.');
}

export function inputFormatFlag(help: string): Option {
  return new Option('--input-format <format>', help).choices(FORMATS.map(({ name }) => name));
}

export function saveFlag(what = 'the classifier and the other options'): Option {
  return new Option('--save', `Keep ${what} in rtd-guard.json, for later commands, the editor and your team.`);
}

export function optionsInFlags(flags: object): OptionLayer {
  return parseOptions(z.object(settableSchema.shape), flags, flagOf);
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

/** Takes 0.01 as well as 1%. */
export function fraction(text: string): number {
  const value = text.endsWith('%') ? Number(text.slice(0, -1)) / 100 : Number(text);
  if (value > 0 && value < 1) return value;
  throw new InvalidArgumentError('It must lie between 0 and 1, such as 0.01 or 1%.');
}

function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

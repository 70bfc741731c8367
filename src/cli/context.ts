import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Configurations } from '../configuration/configurations';
import { isRemote, namesHost, urlOf } from '../core/hosts';
import { type OptionLayer, type Options, resolveOptions } from '../core/options';
import type { Outcomes } from '../core/phrases';
import type { Labelled } from '../core/query';
import type { Pace } from '../eval/examining';
import { streamDataset } from '../scan/dataset';
import { Engine, type Gate } from '../scan/engine';
import { DiskCache } from '../store/disk-cache';
import { NO_CACHE, type ResultCache } from '../store/result-cache';
import { optionsInFlags, type SharedFlags } from './flags';
import type { Terminal } from './terminal';

export const EXIT = { clear: 0, flagged: 1, failed: 2, unchecked: 3 } as const;

/** What every command is given. */
export interface Context {
  readonly terminal: Terminal;
  readonly configurations: Configurations;
  /** The folder of the build. */
  readonly installation: string;
}

/** The signal of a command that is never cancelled from within. */
export const NEVER = new AbortController().signal;

/** The flags, over the configuration that is nearest to a data file, or without one to the working directory. */
export function optionsFor(file: string | undefined, flags: object, { configurations }: Context): Options {
  const configured = file === undefined ? configurations.above('.').options : configurations.optionsFor(file);
  return resolveOptions(configured, optionsInFlags(flags));
}

/** Each file is read under its own configuration. */
export async function* rowsOfFiles(
  files: readonly string[],
  flags: object,
  context: Context,
): AsyncGenerator<Labelled> {
  for (const file of files) yield* streamDataset(file, optionsFor(file, flags, context), context.terminal, NEVER);
}

export function cacheFor(file: string, flags: SharedFlags, { terminal, configurations }: Context): ResultCache {
  const isWanted = flags.cache && !configurations.above(dirname(file)).run.noCache;
  return isWanted ? new DiskCache(flags, terminal) : NO_CACHE;
}

/** Writes options to the configuration of a data file, or of the working directory. */
export function keep(options: OptionLayer, file: string | undefined, { configurations }: Context): Outcomes {
  const { victim = '' } = options;
  const folder = file === undefined || statSync(file).isDirectory() ? (file ?? '.') : dirname(file);
  return [
    ['saved in', configurations.saveOptions(folder, options)],
    ...(isRemote(victim)
      ? [['consent', `a file cannot give it, so add --allow-host ${urlOf(victim).host} to later commands`] as const]
      : []),
  ];
}

export function paceOn(terminal: Terminal, stage: string): Pace {
  return { signal: NEVER, onProgress: (done, total) => terminal.progress(`${stage}: ${done} of ${total}`) };
}

export async function withEngine<T>(
  { terminal, installation }: Context,
  flags: SharedFlags,
  cache: ResultCache,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  const engine = new Engine({ installation, cache, observer: terminal, env: process.env, gate: gateOf(flags) });
  try {
    return await use(engine);
  } finally {
    engine.close();
  }
}

/** A URL that the user typed is its own consent, and being a flag it is the only victim. A file's URL needs one. */
function gateOf({ victim = '', allowHost = [] }: SharedFlags): Gate {
  return (url) => {
    const isAllowed = isRemote(victim) || allowHost.some((name) => namesHost(name, url));
    return Promise.resolve(
      isAllowed
        ? { key: undefined }
        : { refusal: `A configuration file names it. To send your text there, add --allow-host ${url.host}` },
    );
  };
}

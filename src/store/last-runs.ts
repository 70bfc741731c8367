/** How each file was last audited or scanned by this user. It is no cache: without it, an export would go by other rules. */
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { greatest } from 'd3-array';
import envPaths from 'env-paths';
import { z } from 'zod';
import { type Dataset, withPaths } from '../core/dataset';
import { describeFileError, messageOf, Problem } from '../core/failure';
import type { Observer } from '../core/observer';
import { type OptionLayer, optionsSchema, parseOptions } from '../core/options';
import { versionSchema } from '../core/version';
import { folderAround, isFolder, placeOf } from '../disk/paths';
import { replaceFile } from '../disk/draft';

const VERSION = 1;
const strings = z.array(z.string());

const storedSchema = z.object({
  version: versionSchema(VERSION),
  at: z.string(),
  dataset: z.object({
    method: z.enum(['audit', 'scan']),
    paths: strings,
    against: strings.optional(),
    check: strings.optional(),
    skip: strings.optional(),
  }),
  options: optionsSchema,
  inputFormat: z.string().optional(),
  /** From the folder that holds all the paths. */
  files: strings,
});

/** What was asked for, over what the configuration said then. */
export interface Run {
  readonly dataset: Dataset;
  readonly options: OptionLayer;
  readonly inputFormat?: string;
}

export interface LastRun extends Run {
  /** In ISO 8601. */
  readonly at: string;
  /** The places of the files that it read. */
  readonly files: ReadonlySet<string>;
}

/** Each run is a file of its own, so that no two processes write one. They are sorted by the folder that holds their data. */
export class LastRuns {
  private readonly folder: string;

  constructor(
    private readonly observer: Observer,
    env: NodeJS.ProcessEnv,
  ) {
    this.folder = join(env.RTD_GUARD_STATE ?? envPaths('rtd-guard', { suffix: '' }).data, 'last-runs');
  }

  remember({ dataset, ...rest }: Run, files: readonly string[]): void {
    const whole = withPaths(dataset, (path) => resolve(path));
    const around = folderAround(whole.paths.map(entryOf));
    const stored = {
      version: VERSION,
      at: new Date().toISOString(),
      dataset: whole,
      ...rest,
      files: files.map((file) => relative(around, entryOf(file))),
    };
    const shelf = this.shelfOf(around);
    try {
      mkdirSync(shelf, { recursive: true, mode: 0o700 });
      replaceFile(join(shelf, `${digestOf(JSON.stringify(whole.paths))}.json`), JSON.stringify(stored));
    } catch (error) {
      const message = `This ${dataset.method} cannot be remembered in ${this.folder}, as ${describeFileError(error)}. An export will not go by it.`;
      this.observer.notice({ kind: 'warning', message });
    }
  }

  /** @param now gives the present path of any file or folder. */
  followMove(files: readonly string[], now: (path: string) => string): void {
    for (const { dataset, options, inputFormat, files: read } of this.of(files).reverse()) {
      this.remember({ dataset: withPaths(dataset, now), options, inputFormat }, [...read].map(now));
    }
  }

  /** The last run of each file, without repeats, the latest first. */
  of(files: readonly string[]): LastRun[] {
    const entries = files.map(entryOf);
    const folders = new Set<string>();
    for (const entry of entries) {
      for (let folder = dirname(entry); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
    }
    const runs = [...folders].flatMap((folder) => this.runsAround(folder));
    const lastOf = (entry: string): LastRun | undefined =>
      greatest(
        runs.filter((run) => run.files.has(entry)),
        ({ at }) => at,
      );
    return [...new Set(entries.flatMap((entry) => lastOf(entry) ?? []))].sort((a, b) => b.at.localeCompare(a.at));
  }

  private runsAround(folder: string): LastRun[] {
    const shelf = this.shelfOf(folder);
    const names = existsSync(shelf) ? readdirSync(shelf).filter((name) => name.endsWith('.json')) : [];
    return names.map((name) => {
      const path = join(shelf, name);
      try {
        const stored = parseOptions(storedSchema, JSON.parse(readFileSync(path, 'utf8')), (key) => `"${key}"`);
        return { ...stored, files: new Set(stored.files.map((file) => join(folder, file))) };
      } catch (error) {
        throw new Problem(
          `Cannot recall how this data was last checked. Delete ${path}, and audit again. ${messageOf(error)}`,
        );
      }
    });
  }

  private shelfOf(folder: string): string {
    return join(this.folder, digestOf(folder));
  }
}

/** One spelling for a file's name in its folder. The file itself may be a link to anywhere, as those of the hub's cache are. */
export function entryOf(path: string): string {
  const whole = resolve(path);
  return isFolder(whole) ? placeOf(whole) : join(placeOf(dirname(whole)), basename(whole));
}

function digestOf(text: string): string {
  return hash('sha256', text).slice(0, 32);
}

import { homedir } from 'node:os';
import { Choices } from '../configuration/choices';
import { Configurations } from '../configuration/configurations';
import { isRemote, namesHost, urlOf } from '../core/network/hosts';
import { type OptionLayer, type Options, resolveOptions } from '../core/options';
import { isOutside, type PythonProgram, referenceTo } from '../core/python/reference';
import type { Outcomes } from '../core/wording/phrases';
import { describeProgress } from '../core/wording/progress';
import { isWithin } from '../disk/paths';
import { programOf } from '../models/python/python-victim';
import type { Context } from '../operations/context';
import { isNamedBy } from '../scan/engine/consent';
import { Engine, type Gate } from '../scan/engine/engine';
import { DiskCache } from '../store/disk-cache';
import { LastRuns } from '../store/last-runs';
import { NO_CACHE } from '../store/result-cache';
import { Verdicts } from '../store/verdicts';
import { optionsInFlags, type SharedFlags } from './flags';
import { Terminal } from './terminal';

/** The signal of a command that is never cancelled from within. */
export const NEVER = new AbortController().signal;

/** Runs operations for the command line. */
export class Shell {
  readonly configurations: Configurations;
  readonly choices: Choices;
  readonly lastRuns: LastRuns;

  /** @param installation the folder of the build. */
  constructor(
    readonly terminal: Terminal,
    readonly installation: string,
  ) {
    this.configurations = new Configurations(terminal);
    // The working folder is the project, unless it is one that holds every project.
    this.choices = new Choices(this.configurations, () => (isWithin(homedir(), '.') ? undefined : process.cwd()));
    this.lastRuns = new LastRuns(terminal, process.env);
  }

  /** The flags, over the configuration that is nearest to a data file, or without one to the working directory. */
  optionsFor(file: string | undefined, flags: Pick<SharedFlags, 'recalled'>): Options {
    if (file !== undefined) this.configurations.warnOfOrphans(file);
    const configured = file === undefined ? this.configurations.optionsIn('.') : this.configurations.optionsFor(file);
    return resolveOptions(configured, flags.recalled ?? optionsInFlags(flags));
  }

  /** What finding files needs of a context. */
  seeking(flags: SharedFlags): Pick<Context, 'optionsFor' | 'signal'> {
    return { optionsFor: (file) => this.optionsFor(file, flags), signal: NEVER };
  }

  /** @param file whose configuration decides whether results are cached. Without one, they are not. */
  async run<T>(
    file: string | undefined,
    flags: SharedFlags,
    operation: (context: Context) => Promise<T>,
    signal = NEVER,
  ): Promise<T> {
    const { terminal: observer, installation } = this;
    const isCached = file !== undefined && flags.cache && !this.configurations.runFor(file).noCache;
    const cache = isCached ? new DiskCache(flags, observer) : NO_CACHE;
    const engine = new Engine({ installation, cache, observer, env: process.env, gate: gateOf(flags) });
    try {
      return await operation({
        engine,
        cache,
        observer,
        signal,
        verdicts: new Verdicts(observer),
        optionsFor: (dataFile) => this.optionsFor(dataFile, flags),
        onProgress: (stage, progress) => observer.progress(`${stage}: ${describeProgress(progress)}`),
        onScanProgress: (scan) => observer.scanProgress(scan),
      });
    } finally {
      engine.close();
    }
  }

  /** For `--save`: keeps options for a dataset, or without one for all that is under the working folder's configuration. */
  save(options: OptionLayer, dataset: string | undefined): Outcomes {
    const { path, covers } =
      dataset === undefined ? this.choices.saveForAll('.', options) : this.choices.save([dataset], options);
    return [['applies to', covers], ...this.describeSaved(path, options)];
  }

  describeSaved(file: string, options: OptionLayer): Outcomes {
    const { victim = '' } = options;
    const saved: Outcomes = [['saved in', file]];
    if (!isOutside(victim)) return saved;
    const flags = isRemote(victim) ? `--allow-host ${urlOf(victim).host}` : flagsFor(programOf({ ...options, victim }));
    return [...saved, ['consent', `a file cannot give it, so add ${flags} to later commands`]];
  }
}

/** What a file names needs a flag. */
function gateOf({ allowHost = [], ...typed }: SharedFlags): Gate {
  const refusalOf = (target: Parameters<Gate>[0]): string | undefined => {
    if (isNamedBy(typed, target)) return undefined;
    if (!(target instanceof URL)) {
      return `A configuration file or the last run names it or its interpreter. If you trust both, add ${flagsFor(target)}`;
    }
    if (allowHost.some((name) => namesHost(name, target))) return undefined;
    return `A configuration file or the last run names it. To send your text there, add --allow-host ${target.host}`;
  };
  return (target) => {
    const refusal = refusalOf(target);
    return Promise.resolve(refusal === undefined ? { key: undefined } : { refusal });
  };
}

function flagsFor(program: PythonProgram): string {
  const quoted = (word: string): string =>
    /^[\w@%+=:,./\\-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return `--victim ${quoted(referenceTo(program))} --python ${quoted(program.interpreter)}`;
}

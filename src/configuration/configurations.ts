import { existsSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Dataset } from '../core/dataset';
import { type Observer, SILENT } from '../core/observer';
import { type OptionLayer, overlaid } from '../core/options';
import { areWithin, folderAround } from '../disk/paths';
import {
  configurationAbove,
  type ConfigurationFile,
  keyIn,
  outerConfigurationOf,
  readConfiguration,
} from './configuration-file';
import type { Reader } from './migration';
import { draftsOver, ON_DISK, type Texts } from './texts';

/** Says what the rtd-guard.json files above some data choose for it, and reads each one once. */
export class Configurations {
  private readonly byFolder = new Map<string, readonly ConfigurationFile[]>();
  private readonly byFile = new Map<string, readonly ConfigurationFile[]>();
  private readonly warnings = new Set<string>();

  constructor(
    private readonly observer: Observer,
    public reader: Reader = { isTrusted: true },
    readonly texts: Texts = ON_DISK,
  ) {}

  /** A copy in which choices can be saved without touching the disk. */
  drafted(): Configurations {
    return new Configurations(SILENT, this.reader, draftsOver(this.texts));
  }

  /** Those that apply in a folder, the nearest last. */
  above(folder: string): readonly ConfigurationFile[] {
    const chain = this.byFolder.get(resolve(folder)) ?? this.chainFrom(configurationAbove(folder, this.texts));
    this.byFolder.set(resolve(folder), chain);
    return chain;
  }

  /** For what has no data file. */
  optionsIn(folder: string): OptionLayer {
    return this.above(folder)
      .map(({ options }) => options)
      .reduce(overlaid, {});
  }

  optionsFor(dataFile: string): OptionLayer {
    return this.above(dirname(dataFile))
      .flatMap((configuration) => [
        configuration.options,
        ...entriesFor(dataFile, configuration).map(([, layer]) => layer),
      ])
      .reduce(overlaid, {});
  }

  /** How the command line runs on a data file. */
  runFor(dataFile: string): ConfigurationFile['run'] {
    return this.above(dirname(dataFile)).reduce((all, { run }) => ({ ...all, ...run }), {});
  }

  /** The saved dataset that has all of these files and folders. The nearest and the latest wins. */
  datasetWith(paths: readonly string[]): Dataset | undefined {
    return this.above(folderAround(paths))
      .flatMap(({ datasets }) => datasets)
      .findLast((dataset) => areWithin(paths, dataset.paths));
  }

  /** A file that was renamed unseen would lose its fields, and could then scan as clear. */
  warnOfOrphans(dataFile: string): void {
    const nearest = this.above(dirname(dataFile)).at(-1);
    if (!nearest || entriesFor(dataFile, nearest).some(([, { field }]) => field)) return;
    for (const glob of Object.keys(nearest.files)) {
      const path = resolve(dirname(nearest.file), glob.replace(/\\(.)/g, '$1'));
      if (extname(path) !== extname(dataFile) || picomatch.scan(glob).isGlob || existsSync(path)) continue;
      this.warnOnce(
        `${nearest.file} chooses fields for "${glob}", which is not there. If it was renamed, change its name under "files" too.`,
      );
    }
  }

  /** Forgets the files that have been read. */
  refresh(): void {
    this.byFolder.clear();
    this.byFile.clear();
  }

  private chainFrom(file: string | undefined): readonly ConfigurationFile[] {
    if (file === undefined) return [];
    if (!this.reader.isTrusted) {
      this.warnOnce(`${file} is ignored, because the workspace is not trusted.`);
      return [];
    }
    let chain = this.byFile.get(file);
    if (!chain) {
      const own = readConfiguration(file, this.texts, this.reader, (message) => this.warnOnce(message));
      chain = [...(own.inherits ? this.chainFrom(outerConfigurationOf(file, this.texts)) : []), own];
      this.byFile.set(file, chain);
    }
    return chain;
  }

  private warnOnce(message: string): void {
    if (!this.warnings.has(message)) this.observer.notice({ kind: 'warning', message });
    this.warnings.add(message);
  }
}

/** Those under `files` that apply to a data file, in their order. */
export function entriesFor(dataFile: string, { file, files }: ConfigurationFile): [glob: string, OptionLayer][] {
  const path = keyIn(dirname(file), dataFile);
  return Object.entries(files).filter(([glob]) => picomatch.isMatch(path, glob, { dot: true }));
}

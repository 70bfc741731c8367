/**
 * Stores what a user chooses for a dataset. It goes into the rtd-guard.json that the dataset reads, and a new one is
 * made only if there is none. However far a choice reaches, it is in force for its own dataset, and leaves the narrower
 * choices of other datasets alone.
 */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Dataset, withPaths } from '../core/dataset';
import { Problem } from '../core/failure';
import { isRemote, urlOf } from '../core/network/hosts';
import {
  CONFIGURATION_FILE,
  type OptionLayer,
  type Reach,
  READING_OPTIONS,
  type Saved,
  without,
} from '../core/options';
import type { Calibration } from '../core/scoring/calibration';
import { STAND_IN_FILE } from '../core/own-files';
import { listed } from '../core/wording/phrases';
import { folderAround, isFolder, isWithin } from '../disk/paths';
import {
  type ConfigurationFile,
  type Edit,
  editConfiguration,
  globOf,
  keyIn,
  type Written,
} from './configuration-file';
import { type Configurations, entriesFor } from './configurations';
import { withFoldersRelativeTo } from './folders';
import { describeScope, editsToClear, editsToSet, keysReplacedBy, liesIn, type Scope, scopeOf } from './scopes';

export class Choices {
  /** @param projectOf gives the top of the project that a folder is in, where that is known. */
  constructor(
    private readonly configurations: Configurations,
    private readonly projectOf: (folder: string) => string | undefined = () => undefined,
  ) {}

  /**
   * Fields are always kept for the dataset's own files, since its neighbours may have others.
   * @param paths the files or folders of a dataset.
   */
  save(paths: readonly string[], choice: OptionLayer, reach = this.usualReachOf(paths, choice)): Saved {
    const file = this.homeOf(folderAround(paths));
    const top = dirname(file);
    const [own, others] = [paths.map((path) => scopeOf(top, path)), without(choice, READING_OPTIONS)];
    const scopes = { dataset: own, folder: [scopeOf(top, folderAround(paths))], all: [undefined] }[reach];
    const writeAll = (some: readonly Scope[], layer: OptionLayer): string[] =>
      Object.keys(layer).length > 0 ? some.map((scope) => this.write(file, scope, layer)) : [];
    const [written] = [...writeAll(own, without(choice, Object.keys(others))), ...writeAll(scopes, others)];
    for (const path of paths) this.clearWay(file, path, scopes, others);
    return { path: written ?? this.edit(file, () => []), covers: listed(scopes.map(describeScope)) };
  }

  /**
   * A stand-in knows only its own dataset's labels, and a threshold only its own classifier's scores. The first classifier
   * serves all that would have only the demonstration. The rest is for the folder, where the next delivery will find it.
   */
  usualReachOf(paths: readonly string[], { victim, threshold, calibration }: OptionLayer): Reach {
    const chain = this.configurations.above(folderAround(paths));
    if (victim === undefined) {
      const hasOwnClassifier = (path: string): boolean =>
        chain.some(({ file, files }) => files[globOf(dirname(file), path)]?.victim !== undefined);
      return (threshold ?? calibration) !== undefined && paths.some(hasOwnClassifier) ? 'dataset' : 'folder';
    }
    if (existsSync(join(victim, STAND_IN_FILE))) return 'dataset';
    const layers = chain.flatMap(({ options, files }) => [options, ...Object.values(files)]);
    return layers.every((layer) => layer.victim === undefined) ? 'all' : 'folder';
  }

  /** For all the data under the configuration that applies in a folder. */
  saveForAll(folder: string, choice: OptionLayer): Saved {
    return { path: this.write(this.homeOf(folder), undefined, choice), covers: describeScope(undefined) };
  }

  /** Its files, splits, test sets and rules, in place of any dataset that it takes a path from. */
  saveDataset(dataset: Dataset): string {
    const { paths } = dataset;
    const file = this.homeOf(folderAround(paths));
    const overlaps = (other: Dataset): boolean => other.paths.some((own) => paths.some((path) => isWithin(own, path)));
    const others = this.read(file)?.datasets.filter((other) => !overlaps(other)) ?? [];
    return this.edit(file, () => [[['datasets'], asWritten(file, [...others, dataset])]]);
  }

  /** For all the data that has the classifier of the rows that it was fitted on. */
  saveCalibration(calibration: Calibration, rows: string): Saved {
    const file = this.homeOf(dirname(rows));
    const scope = this.lastScopeFor(rows, file, (layer) => layer.victim ?? layer.calibration);
    return { path: this.write(file, scope, { calibration }), covers: describeScope(scope) };
  }

  /** Keeps the choices with a file or folder that has moved. Undefined if there were none. */
  followRename(from: string, to: string): string | undefined {
    const old = this.configurations.above(dirname(from)).at(-1);
    if (!old) return undefined;
    const key = globOf(dirname(old.file), from);
    const moved = Object.entries(old.files).filter(([glob]) => glob === key || glob.startsWith(`${key}/`));
    const chosen = this.readingOptionsFor(from);
    const home = (): string => this.homeOf(dirname(to));
    let saved: string | undefined;
    for (const [glob, choice] of moved) {
      saved = this.write(home(), globOf(dirname(home()), to) + glob.slice(key.length), choice);
    }
    // A wildcard may have matched only the old name.
    const isLost =
      Object.keys(chosen).length > 0 && JSON.stringify(chosen) !== JSON.stringify(this.readingOptionsFor(to));
    if (isLost && !isFolder(to)) saved = this.write(home(), globOf(dirname(home()), to), chosen);

    const datasets = old.datasets.map((dataset) =>
      withPaths(dataset, (path) => (isWithin(path, from) ? join(to, keyIn(from, path)) : path)),
    );
    const edits = moved.map(([glob]): Edit => [['files', glob], undefined]);
    if (JSON.stringify(datasets) !== JSON.stringify(old.datasets)) {
      edits.push([['datasets'], asWritten(old.file, datasets)]);
    }
    const changed = edits.length > 0 ? this.edit(old.file, () => edits) : undefined;
    return saved ?? changed;
  }

  private readingOptionsFor(dataFile: string): OptionLayer {
    const nearest = this.configurations.above(dirname(dataFile)).at(-1);
    const entries = (nearest ? entriesFor(dataFile, nearest) : []).flatMap(([, layer]) => Object.entries(layer));
    return Object.fromEntries(entries.filter(isReading));
  }

  /** Takes away what would beat a choice for one of its dataset's paths, or failing that says it again for that path. */
  private clearWay(file: string, path: string, chosen: readonly Scope[], choice: OptionLayer): void {
    const own = scopeOf(dirname(file), path);
    const keys = keysReplacedBy(choice);
    const edits = editsToClear(
      this.read(file)?.files ?? {},
      keys,
      (glob) => !chosen.includes(glob) && liesIn(glob, own),
    );
    if (edits.length > 0) this.edit(file, () => edits);
    const last = this.lastScopeFor(path, file, (layer) => keys.some((key) => key in layer));
    if (last !== undefined && !chosen.includes(last)) this.write(file, own, choice);
  }

  /** Of the entries that apply to a data file and say something, the one that wins. */
  private lastScopeFor(dataFile: string, file: string, saysIt: (layer: OptionLayer) => unknown): Scope {
    const configuration = this.read(file);
    return configuration && entriesFor(dataFile, configuration).findLast(([, layer]) => saysIt(layer))?.[0];
  }

  private homeOf(folder: string): string {
    const project = this.projectOf(resolve(folder));
    const top = project !== undefined && isWithin(folder, project) ? project : folder;
    return this.configurations.above(folder).at(-1)?.file ?? resolve(top, CONFIGURATION_FILE);
  }

  private read(file: string): ConfigurationFile | undefined {
    return this.configurations.above(dirname(file)).find((configuration) => configuration.file === file);
  }

  private write(file: string, scope: Scope, choice: OptionLayer): string {
    const { victim } = choice;
    if (victim !== undefined && isRemote(victim) && urlOf(victim).search !== '') {
      throw new Problem(
        `The classifier's URL has a query, which may hold a key, so it is not written to ${CONFIGURATION_FILE}.`,
      );
    }
    const values = withFoldersRelativeTo(dirname(file), choice);
    return this.edit(file, (written) => editsToSet(written, scope, values));
  }

  private edit(file: string, editsFor: (written: Written) => readonly Edit[]): string {
    const { texts, reader } = this.configurations;
    if (!reader.isTrusted) {
      throw new Problem(`Nothing is saved in ${CONFIGURATION_FILE}, which is ignored until you trust this workspace.`);
    }
    const saved = editConfiguration(file, texts, reader, editsFor);
    this.configurations.refresh();
    return saved;
  }
}

function isReading([key]: [string, unknown]): boolean {
  return READING_OPTIONS.some((name) => name === key);
}

function asWritten(file: string, datasets: readonly Omit<Dataset, 'method'>[]): object[] {
  return datasets.map(({ paths, splits, against, check, skip }) =>
    withPaths({ paths, splits, against, check, skip }, (path) => keyIn(dirname(file), path) || '.'),
  );
}

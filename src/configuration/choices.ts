/**
 * Stores what a user chooses for a dataset, by one rule. It goes into the rtd-guard.json that the dataset reads, and a
 * new one is made only if there is none. There, fields are kept for the dataset's own files, since its neighbours may have
 * others. The rest is kept for its folder, where the next delivery will find it.
 */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Dataset, withPaths } from '../core/dataset';
import { messageOf, Problem } from '../core/failure';
import { isRemote, urlOf } from '../core/network/hosts';
import { CONFIGURATION_FILE, ENDPOINT_OPTIONS, type OptionLayer, READING_OPTIONS } from '../core/options';
import type { Calibration } from '../core/scoring/calibration';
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

/** A glob under `files`, or undefined for all that is under the configuration. */
type Scope = string | undefined;

/** Each method gives the path of the configuration that now holds the choice. */
export class Choices {
  /** @param projectOf gives the top of the project that a folder is in, where that is known. */
  constructor(
    private readonly configurations: Configurations,
    private readonly projectOf: (folder: string) => string | undefined = () => undefined,
  ) {}

  /** @param paths the files or folders of a dataset. */
  save(paths: readonly string[], choice: OptionLayer): string {
    const file = this.homeOf(folderAround(paths));
    const top = dirname(file);
    const reading = Object.fromEntries(Object.entries(choice).filter(isReading));
    const others: OptionLayer = Object.fromEntries(Object.entries(choice).filter((entry) => !isReading(entry)));
    const folderScope = this.isFirstClassifier(others, top) ? undefined : scopeOf(top, folderAround(paths));
    for (const path of paths) this.write(file, scopeOf(top, path), reading);
    return this.write(file, folderScope, others);
  }

  /** For all the data under the configuration that applies in a folder. */
  saveForAll(folder: string, choice: OptionLayer): string {
    return this.write(this.homeOf(folder), undefined, choice);
  }

  /** Its files, splits, test sets and rules, in place of any dataset that it takes a path from. */
  saveDataset(dataset: Dataset): string {
    const { paths } = dataset;
    const file = this.homeOf(folderAround(paths));
    const overlaps = (other: Dataset): boolean => other.paths.some((own) => paths.some((path) => isWithin(own, path)));
    const others = this.read(file)?.datasets.filter((other) => !overlaps(other)) ?? [];
    return this.edit(file, () => [[['datasets'], asWritten(file, [...others, dataset])]]);
  }

  /** @param dataset without one, it goes to all the data that has the classifier of the rows that it was fitted on. */
  saveCalibration(calibration: Calibration, rows: string, dataset: string | undefined): string {
    const folder = folderAround([dataset ?? rows]);
    const file = this.homeOf(folder);
    const configuration = this.read(file);
    const [ofClassifier] =
      (configuration && entriesFor(rows, configuration).findLast(([, layer]) => layer.victim ?? layer.calibration)) ??
      [];
    const scope = dataset === undefined ? ofClassifier : scopeOf(dirname(file), folder);
    if ((scope === undefined ? configuration?.options : configuration?.files[scope])?.threshold !== undefined) {
      const message = `"threshold" in ${file} beats the calibration until you remove it.`;
      this.configurations.observer.notice({ kind: 'warning', message });
    }
    try {
      return this.write(file, scope, { calibration });
    } catch (error) {
      throw new Problem(`${messageOf(error)} The threshold is ${calibration.threshold}.`);
    }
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

  /** It serves the datasets that would otherwise have only the demonstration. A stand-in knows only its own dataset's labels. */
  private isFirstClassifier({ victim }: OptionLayer, top: string): boolean {
    if (victim === undefined || existsSync(join(victim, 'victim.json'))) return false;
    return this.configurations
      .above(top)
      .flatMap(({ options, files }) => [options, ...Object.values(files)])
      .every((layer) => layer.victim === undefined);
  }

  private homeOf(folder: string): string {
    const project = this.projectOf(resolve(folder));
    const top = project !== undefined && isWithin(folder, project) ? project : folder;
    return this.configurations.above(folder).at(-1)?.file ?? resolve(top, CONFIGURATION_FILE);
  }

  private read(file: string): ConfigurationFile | undefined {
    return this.configurations.above(dirname(file)).find((configuration) => configuration.file === file);
  }

  /** A new classifier takes with it all that described the last one's server. */
  private write(file: string, scope: Scope, choice: OptionLayer): string {
    const { victim } = choice;
    if (victim !== undefined && isRemote(victim) && urlOf(victim).search !== '') {
      throw new Problem(
        `The victim's URL has a query, which may hold a key, so it is not written to ${CONFIGURATION_FILE}.`,
      );
    }
    const values = withFoldersRelativeTo(dirname(file), choice);
    if (Object.keys(values).length === 0) return this.edit(file, () => []);
    return this.edit(file, (written) => {
      const present = (scope === undefined ? written : written.files?.[scope]) ?? {};
      const outdated = victim === undefined ? [] : ENDPOINT_OPTIONS.filter((key) => key in present);
      const changes = { ...Object.fromEntries(outdated.map((key) => [key, undefined])), ...values };
      if (scope === undefined) return Object.entries(changes).map(([key, value]) => [[key], value]);
      if (!isFollowed(scope, Object.keys(values), written)) {
        return Object.entries(changes).map(([key, value]) => [['files', scope, key], value]);
      }
      return [
        [['files', scope], undefined],
        [['files', scope], { ...present, ...changes }],
      ];
    });
  }

  private edit(file: string, editsFor: (written: Written) => readonly Edit[]): string {
    const saved = editConfiguration(file, this.configurations.reader, editsFor);
    this.configurations.refresh();
    return saved;
  }
}

function isReading([key]: [string, unknown]): boolean {
  return READING_OPTIONS.some((name) => name === key);
}

function scopeOf(top: string, path: string): Scope {
  const glob = globOf(top, path);
  if (glob === '') return undefined;
  return isFolder(path) ? `${glob}/**` : glob;
}

/** Whether a later entry sets one of these keys for some of the same files, so that this one must move behind it. */
function isFollowed(scope: string, keys: readonly string[], { files = {} }: Written): boolean {
  const globs = Object.keys(files);
  const later = globs.includes(scope) ? globs.slice(globs.indexOf(scope) + 1) : [];
  return later.some((glob) => glob.includes('*') && keys.some((key) => key in (files[glob] ?? {})));
}

function asWritten(file: string, datasets: readonly Omit<Dataset, 'method'>[]): object[] {
  return datasets.map(({ paths, splits, against, check, skip }) =>
    withPaths({ paths, splits, against, check, skip }, (path) => keyIn(dirname(file), path) || '.'),
  );
}

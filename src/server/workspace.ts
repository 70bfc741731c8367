import { dirname, isAbsolute, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { URI } from 'vscode-uri';
import { Configurations } from '../configuration/configurations';
import { withFoldersFrom } from '../configuration/folders';
import { settableSchema } from '../configuration/schema';
import { Problem } from '../core/failure';
import { isRemote, namesHost, urlOf } from '../core/network/hosts';
import type { Observer } from '../core/observer';
import {
  DEFAULTS,
  ENDPOINT_OPTIONS,
  type OptionLayer,
  type Options,
  parseOptions,
  resolveOptions,
} from '../core/options';
import { describeProgram, isPython } from '../core/python/reference';
import type { Calibration } from '../core/scoring/calibration';
import { programOf } from '../models/python/python-victim';
import { type EditorSettings, type FieldChoice, isRecord } from '../protocol';
import { dataFileOf, pathOf } from './paths';
import { threadsBesideEditor } from './thread-count';

/** Which documents are checked as they are edited, and with which options. */
export class Workspace {
  private configurations: Configurations;
  private fromSettings: OptionLayer | undefined;
  private readonly threads = threadsBesideEditor();

  constructor(
    private settings: EditorSettings,
    private readonly observer: Observer,
  ) {
    this.configurations = new Configurations(observer, settings.isTrusted);
  }

  configure(settings: EditorSettings): void {
    if (settings.isTrusted !== this.settings.isTrusted) {
      this.configurations = new Configurations(this.observer, settings.isTrusted);
    }
    [this.settings, this.fromSettings] = [settings, undefined];
    this.refresh();
  }

  /** Forgets the configuration files that have been read. */
  refresh(): void {
    this.configurations.refresh();
  }

  warnOfOrphans(file: string): void {
    this.configurations.warnOfOrphans(file);
  }

  followRename(from: string, to: string): string | undefined {
    return this.configurations.followRename(from, to);
  }

  /** A glob is matched against the path within its workspace folder, or against the whole path if it is absolute. */
  includes(uri: string): boolean {
    const path = pathOf(uri);
    if (path === undefined) return false;
    const within = this.settings.folders
      .map((folder) => relative(folder, path))
      .filter((part) => part.split(sep)[0] !== '..' && !isAbsolute(part));
    const matchedBy = (glob: string): boolean =>
      glob !== '' &&
      (isAbsolute(glob) || within.length === 0 ? [path] : within).some((candidate) =>
        picomatch.isMatch(candidate.split(sep).join('/'), glob, { dot: true }),
      );
    const { include } = this.settings;
    const excluded = include.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
    // Most JSON files are not datasets, so a glob must name that extension.
    const admits = (glob: string): boolean => !/\.json$/i.test(path) || /json\b/i.test(glob);
    return (
      include.some((glob) => !glob.startsWith('!') && admits(glob) && matchedBy(glob)) && !excluded.some(matchedBy)
    );
  }

  /** @param choice a victim that is being tried out, which replaces the one in force and all that describes it. */
  optionsFor(uri: string | undefined, choice?: object): Options {
    const [root] = this.settings.folders;
    const fromSettings = (this.fromSettings ??= parseOptions(
      settableSchema,
      this.settings.options,
      (key) => `The setting rtdGuard.${key}`,
    ));
    const options = resolveOptions(
      { threads: this.threads },
      root === undefined ? fromSettings : withFoldersFrom(root, fromSettings),
      this.fileOptionsFor(uri),
    );
    if (!choice) return options;
    const cleared = Object.fromEntries(ENDPOINT_OPTIONS.map((key) => [key, undefined]));
    return { ...options, ...cleared, ...parseChoice(choice) };
  }

  /** A resource that is not a file gets the configuration of the workspace's first folder. */
  fileOptionsFor(uri: string | undefined): OptionLayer {
    const path = uri === undefined ? undefined : pathOf(uri);
    if (path !== undefined) return this.configurations.optionsFor(path);
    const [folder] = this.settings.folders;
    return folder === undefined ? {} : this.configurations.above(folder).options;
  }

  /** Gives the path of the configuration that now holds it. */
  saveCalibration(folder: string, calibration: Calibration): string {
    return this.configurations.saveCalibration(folder, calibration);
  }

  saveFields(file: string, choice: FieldChoice): string {
    return this.configurations.saveFields(file, choice);
  }

  /** A threshold that stands alone is taken to be for `rtd-plus`, so the default detector is named beside it. */
  saveThreshold(file: string, threshold: number): string {
    const { detector } = this.optionsFor(URI.file(file).toString());
    return this.configurations.saveOptions(dirname(file), {
      ...(detector === DEFAULTS.detector && { detector }),
      threshold,
    });
  }

  allowWord(uri: string | undefined, word: string): string {
    return this.configurations.allowWord(this.homeOf(uri), word, this.optionsFor(uri).allowWords ?? []);
  }

  saveOptions(uri: string, choice: object): string {
    return this.configurations.saveOptions(this.homeOf(uri), parseChoice(choice));
  }

  relativeNameOf(uri: string): string {
    const path = dataFileOf(uri);
    const root = this.settings.folders.find((folder) => path.startsWith(folder + sep));
    return root === undefined ? path : relative(this.settings.folders.length > 1 ? dirname(root) : root, path);
  }

  /** Why opening or editing a document does not set its models to work. Undefined if it does. */
  whyOnlyByScan(uri: string): string | undefined {
    const { victim, python } = this.optionsFor(uri);
    const { typingHosts, allowedPython = [], checksScanned, isTrusted } = this.settings;
    if (isPython(victim) && !(isTrusted && allowedPython.includes(describeProgram(programOf({ victim, python }))))) {
      return 'the classifier is Python code, which runs only once you allow it in a scan';
    }
    if (isRemote(victim) && !typingHosts.some((name) => namesHost(name, urlOf(victim)))) {
      return `text goes to ${urlOf(victim).host} only when you scan the file`;
    }
    return checksScanned || isRecord(uri) || this.includes(uri) ? undefined : 'checking as you type is turned off';
  }

  /** Leads to the configuration that applies to the resource, or else to a new one at the top of its workspace folder. */
  private homeOf(uri: string | undefined): string {
    const path = uri === undefined ? undefined : pathOf(uri);
    const root = this.settings.folders.find((folder) => path?.startsWith(folder + sep) ?? true);
    const near = path === undefined ? root : dirname(path);
    if (near === undefined) throw new Problem('Open a folder, in which this can be saved.');
    return this.configurations.above(near).file === undefined ? (root ?? near) : near;
  }
}

function parseChoice(choice: object): OptionLayer {
  return parseOptions(settableSchema, choice, (key) => `"${key}"`);
}

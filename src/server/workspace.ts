import { dirname, isAbsolute, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { Choices } from '../configuration/choices';
import { Configurations } from '../configuration/configurations';
import { withFoldersFrom } from '../configuration/folders';
import { parseChoice, settableSchema } from '../configuration/schema';
import { Problem } from '../core/failure';
import { isRemote, namesHost, urlOf } from '../core/network/hosts';
import { type Observer, SILENT } from '../core/observer';
import {
  ENDPOINT_OPTIONS,
  type OptionLayer,
  type Options,
  forVictimOf,
  parseOptions,
  resolveOptions,
  type Saved,
  without,
} from '../core/options';
import { describeProgram, isPython } from '../core/python/reference';
import { folderAround, isFolder, isWithin } from '../disk/paths';
import { programOf } from '../models/python/python-victim';
import { type EditorSettings, isRecord } from '../protocol';
import { dataFileOf, pathOf } from './paths';
import { threadsBesideEditor } from './thread-count';

/** Which documents are checked as they are edited, and with which options. */
export class Workspace {
  private fromSettings: OptionLayer | undefined;
  private hasWarnedOfCache = false;
  private readonly threads = threadsBesideEditor();

  constructor(
    private settings: EditorSettings,
    private readonly observer: Observer,
    readonly configurations = new Configurations(observer),
  ) {
    this.configure(settings);
  }

  configure(settings: EditorSettings): void {
    this.configurations.reader = {
      isTrusted: settings.isTrusted,
      hasDetector: settings.options.detector !== undefined,
    };
    [this.settings, this.fromSettings] = [settings, undefined];
    this.refresh();
  }

  /** Forgets the configuration files that have been read. */
  refresh(): void {
    this.configurations.refresh();
  }

  /**
   * A copy in which choices can be saved without touching the disk.
   * @param classifier takes the place of the one in the settings.
   */
  drafted(classifier?: OptionLayer): Workspace {
    const options = classifier && { ...without(this.settings.options, ENDPOINT_OPTIONS), ...classifier };
    return new Workspace({ ...this.settings, ...(options && { options }) }, SILENT, this.configurations.drafted());
  }

  get folders(): readonly string[] {
    return this.settings.folders;
  }

  get choices(): Choices {
    return new Choices(this.configurations, (folder) => this.settings.folders.find((root) => isWithin(folder, root)));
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

  optionsFor(uri: string | undefined): Options {
    return this.optionsOver(uri, {});
  }

  /** Undefined if its configuration has a mistake, which must not hold up other data. */
  soundOptionsFor(uri: string | undefined): Options | undefined {
    try {
      return this.optionsFor(uri);
    } catch (error) {
      if (error instanceof Problem) return undefined;
      throw error;
    }
  }

  optionsOver(uri: string | undefined, layer: OptionLayer): Options {
    const configured = this.fileOptionsFor(uri);
    return resolveOptions(
      { threads: this.threads },
      forVictimOf(configured, this.optionsInSettings()),
      configured,
      layer,
    );
  }

  /** A resource that is not a file gets the configuration of the workspace's first folder. */
  private fileOptionsFor(uri: string | undefined): OptionLayer {
    const path = uri === undefined ? undefined : pathOf(uri);
    if (path !== undefined) {
      this.warnOfCache(path);
      return this.configurations.optionsFor(path);
    }
    const [folder] = this.settings.folders;
    return folder === undefined ? {} : this.configurations.optionsIn(folder);
  }

  /** A window has one cache and one store of findings for all its data, so only the setting turns them off. */
  private warnOfCache(dataFile: string): void {
    if (this.hasWarnedOfCache || this.settings.noCache || !this.configurations.runFor(dataFile).noCache) return;
    this.hasWarnedOfCache = true;
    const message = `rtd-guard.json has "noCache", which holds only in a terminal. The editor stores the texts that it checks, unless you turn on the setting rtdGuard.noCache.`;
    this.observer.notice({ kind: 'warning', message });
  }

  /** The editor's settings that no configuration file beats. The command line needs them to come to the same results. */
  settingsInForceFor(file: string): OptionLayer {
    const configured = this.configurations.optionsFor(file);
    const beaten = [...Object.keys(configured), 'threads', ...(configured.calibration ? ['threshold'] : [])];
    return without(forVictimOf(configured, this.optionsInSettings()), beaten);
  }

  /** @param uri of a file, or of a folder that is one dataset. */
  allowWord(uri: string | undefined, word: string): Saved {
    const path = uri === undefined ? undefined : pathOf(uri);
    const inFolder = path !== undefined && isFolder(path) ? this.configurations.optionsIn(path) : {};
    const allowWords = [...new Set([...(this.optionsOver(uri, inFolder).allowWords ?? []), word.toLowerCase()])].sort();
    return this.choices.saveForAll(path === undefined ? this.firstFolder() : folderAround([path]), { allowWords });
  }

  saveOptions(uri: string, choice: object): Saved {
    const [path, options] = [pathOf(uri), parseChoice(choice)];
    return path === undefined
      ? this.choices.saveForAll(this.firstFolder(), options)
      : this.choices.save([path], options);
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

  private optionsInSettings(): OptionLayer {
    const [root] = this.settings.folders;
    this.fromSettings ??= parseOptions(settableSchema, this.settings.options, (key) => `The setting rtdGuard.${key}`);
    return root === undefined ? this.fromSettings : withFoldersFrom(root, this.fromSettings);
  }

  private firstFolder(): string {
    const [root] = this.settings.folders;
    if (root === undefined) throw new Problem('Open a folder, in which this can be saved.');
    return root;
  }
}

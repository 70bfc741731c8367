import { dirname, isAbsolute, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { URI } from 'vscode-uri';
import type { Observer } from '../core/observer';
import { type Options, optionsSchema, parseOptions, resolveOptions } from '../core/options';
import type { EditorSettings } from '../protocol';
import { Configurations, withFoldersFrom } from '../store/configuration';

/** Which documents are checked as they are edited, and with which options. */
export class Workspace {
  private configurations: Configurations;

  constructor(
    private settings: EditorSettings,
    private readonly observer: Observer,
  ) {
    this.configurations = new Configurations(observer, settings.isTrusted);
  }

  /** Also forgets the configuration files that have been read. */
  configure(settings: EditorSettings): void {
    this.settings = settings;
    this.configurations = new Configurations(this.observer, settings.isTrusted);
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
    return include.some((glob) => !glob.startsWith('!') && matchedBy(glob)) && !excluded.some(matchedBy);
  }

  /** A resource that is not a file gets the options of the workspace's first folder. */
  optionsFor(uri: string | undefined): Options {
    const path = uri === undefined ? undefined : pathOf(uri);
    const [root] = this.settings.folders;
    const folder = path === undefined ? root : dirname(path);
    const fromSettings = parseOptions(optionsSchema, this.settings.options, (key) => `The setting rtdGuard.${key}`);
    return resolveOptions(
      root === undefined ? fromSettings : withFoldersFrom(root, fromSettings),
      folder === undefined ? {} : this.configurations.above(folder).options,
    );
  }
}

function pathOf(uri: string): string | undefined {
  const parsed = URI.parse(uri);
  return parsed.scheme === 'file' ? parsed.fsPath : undefined;
}

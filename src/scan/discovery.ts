import { existsSync } from 'node:fs';
import { open, readdir, realpath, stat } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import { COMPRESSED, COMPRESSIONS } from '../core/compression';
import { describeFileError, Problem } from '../core/failure';
import type { ReadingOptions } from '../core/options';
import { isOwnName, isOwnReport, TELLING_LENGTH } from '../core/own-files';
import type { Unreadable } from '../core/passage';
import { splitNamedBy } from '../core/splits';
import { listed } from '../core/wording/phrases';
import { formatOfFile, FORMATS } from '../formats';
import { dataFilesIn } from '../formats/arrow/saved-folder';
import { NoRows } from '../formats/fields/choice';
import type { Format } from '../formats/format';
import { json } from '../formats/json/read-json';
import { recogniseFile } from '../formats/recognition';
import { bytesIn } from '../formats/text/bytes';
import { neighboursOf } from '../formats/text/neighbours';
import { labelsIn } from '../formats/text/parallel';
import { textFile } from '../formats/text/read';
import { type Input, read } from './input';

export interface Discovery {
  /** Those that were asked for. */
  readonly paths: readonly string[];
  readonly inputs: Input[];
  /** Files that hold, or may hold, text that cannot be read. They count as unchecked. */
  readonly unreadable: Unreadable[];
  /** What is not the user's text: code, images, tools' folders and our own reports. */
  readonly skipped: Skipped[];
}

export interface Skipped {
  readonly file: string;
  readonly reason: string;
  /** Whether it holds prose, such as a README does. Reports name it as left out. */
  readonly isProse?: boolean;
}

/** Marks a folder of exported rows that lies within the folder that they came from. */
export const EXPORT_MARK = '.rtd-guard-export';

export const TOOL_FOLDERS = new Set([
  '.git',
  '.hg',
  '.svn',
  '.vscode',
  '.ipynb_checkpoints',
  'node_modules',
  '__pycache__',
]);
const READABLE = FORMATS.flatMap((format) => format.extensions).join(', ');

const PACKED = listed(COMPRESSIONS.map((extension) => `.${extension}`));

interface Hints {
  /** For the paths that name a file, whatever their extensions. */
  readonly format?: Format;
  readonly optionsFor?: (file: string) => ReadingOptions;
  /** Whether a named file of an unknown format is listed as it would be in a folder, and is no error. */
  readonly isLenient?: boolean;
  /** Lets a walk pass over files by their names, unopened and unlisted. */
  readonly isWanted?: (name: string) => boolean;
}

/** The files under some paths. Git's ignore rules are not followed, because datasets usually sit in an ignored folder. */
export async function discover(
  paths: readonly string[],
  signal: AbortSignal,
  { format, optionsFor = () => ({}), isLenient, isWanted = () => true }: Hints = {},
): Promise<Discovery> {
  const walk = new Walk(signal, optionsFor, isWanted);
  for (const path of paths) {
    const facts = await stat(path).catch((error: unknown) => {
      throw new Problem(`Cannot read ${path}: ${describeFileError(error)}.`);
    });
    if (facts.isDirectory()) {
      await walk.folder(path);
      continue;
    }
    const chosen =
      format ?? formatOfFile(path) ?? (facts.isFile() && !isLenient ? await formatByContent(path) : undefined);
    if (chosen) await walk.guarded(path, () => walk.add(path, chosen, facts.isFile()));
    else if (isLenient) await walk.guarded(path, () => walk.visit(path, basename(path)));
    else {
      throw new Problem(
        `Cannot read ${path}: its format is not supported. The supported ones are ${READABLE}, and ${PACKED} of those that are text.`,
      );
    }
  }
  return withoutExports({ ...walk.found, paths });
}

async function formatByContent(file: string): Promise<Format | undefined> {
  const found = await recogniseFile(basename(file), () => bytesIn(file), FORMATS).catch(() => undefined);
  return found && 'format' in found ? found.format : undefined;
}

/** The editor exports "rows.csv" to "rows.kept.csv" and "rows.quarantine.csv", and a folder likewise. Beside their source, they hold no new row. */
function withoutExports(found: Discovery): Discovery {
  const names = new Set(
    found.inputs.map(({ file }) =>
      basename(file)
        .replace(COMPRESSED, '')
        .replace(/\.xlsm$/i, '.xlsx'),
    ),
  );
  const files = new Set(found.inputs.map(({ file }) => file));
  const inputs = found.inputs.filter(({ file }) => {
    const name = basename(file).replace(COMPRESSED, '');
    const source = name.replace(/\.(kept|quarantine)(?=(\.\w+)?$)/, '');
    const mirrored = file.replace(/\.(kept|quarantine)(?=[/\\])/, '');
    const hasSource = (source !== name && names.has(source)) || (mirrored !== file && files.has(mirrored));
    const isExport = hasSource && !found.paths.includes(file);
    if (isExport) found.skipped.push({ file, reason: 'an export of another file in this scan' });
    return !isExport;
  });
  return { ...found, inputs };
}

class Walk {
  readonly found: Omit<Discovery, 'paths'> = { inputs: [], unreadable: [], skipped: [] };
  private readonly seen = new Set<string>();

  constructor(
    private readonly signal: AbortSignal,
    private readonly optionsFor: (file: string) => ReadingOptions,
    private readonly isWanted: (name: string) => boolean,
  ) {}

  async folder(path: string): Promise<void> {
    await this.guarded(path, async () => {
      if (!(await this.isNew(path))) return;
      const prefix = path.endsWith(sep) || path.endsWith('/') ? path : path + sep;
      const dataFiles = await dataFilesIn(path);
      const entries = (await readdir(path, { withFileTypes: true })).filter(
        (entry) => !entry.isFile() || this.isWanted(entry.name),
      );
      for (const name of entries.map((entry) => entry.name).sort()) {
        const isCache = name.endsWith('.arrow') && dataFiles?.includes(name) === false;
        if (isCache) this.found.skipped.push({ file: prefix + name, reason: 'a cache of a saved dataset' });
        else await this.guarded(prefix + name, () => this.visit(prefix + name, name));
      }
    });
  }

  async add(file: string, format: Format, isRegular: boolean): Promise<void> {
    if (isRegular && (!(await this.isNew(file)) || (format === textFile && (await this.isLabels(file))))) return;
    this.found.inputs.push({ file, format, stream: isRegular ? undefined : () => bytesIn(file) });
  }

  /** A path that cannot be read is listed, and the walk goes on. */
  async guarded(file: string, step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      this.signal.throwIfAborted();
      this.found.unreadable.push({ origin: { file }, reason: describeFileError(error) });
    }
  }

  async visit(file: string, name: string): Promise<void> {
    this.signal.throwIfAborted();
    const facts = await stat(file);
    const skip = (reason: string): void => void this.found.skipped.push({ file, reason });
    if (facts.isDirectory()) {
      const isTools = TOOL_FOLDERS.has(name) || isOwnName(name) || existsSync(join(file, 'pyvenv.cfg'));
      if (existsSync(join(file, EXPORT_MARK))) return skip('an export of other files in this scan');
      return isTools ? skip("a tool's folder") : this.folder(file);
    }
    if (!facts.isFile()) return skip('not a regular file');
    // Spark writes empty parts, but no one delivers an empty split.
    if (facts.size === 0 && splitNamedBy(name) && formatOfFile(name)) {
      throw new Problem('it is empty, as a failed export or download leaves a file');
    }
    if (facts.size === 0) return skip('empty');
    const tracked = file.replace(/\.dvc$/, '');
    if (tracked !== file && formatOfFile(tracked) && !existsSync(tracked)) {
      throw new Problem('it is a DVC pointer, and its data is missing. Fetch that with "dvc pull"');
    }
    const found = await recogniseFile(name, () => bytesIn(file), FORMATS);
    if (!('format' in found) && (await this.isLabels(file))) return;
    if ('skipped' in found) this.found.skipped.push({ file, reason: found.skipped, isProse: found.isProse });
    else if (await isReport(file, facts.size)) skip('a report by RTD-Guard');
    else if ('unreadable' in found) this.found.unreadable.push({ origin: { file }, reason: found.unreadable });
    else {
      const settings = found.format === json ? await asSettings(file, this.optionsFor(file)) : undefined;
      if (settings) this.found.skipped.push(settings);
      else await this.add(file, found.format, true);
    }
  }

  /** A file of labels is read with its file of texts, and is skipped by itself. */
  private async isLabels(file: string): Promise<boolean> {
    const { textsFile } = neighboursOf(file);
    if (textsFile === undefined || !(await labelsIn(file, this.optionsFor(file)))) return false;
    this.found.skipped.push({ file, reason: `the labels of ${basename(textsFile)}` });
    return true;
  }

  /** Links can lead to one place twice, or in a circle. */
  private async isNew(path: string): Promise<boolean> {
    const real = await realpath(path);
    if (this.seen.has(real)) this.found.skipped.push({ file: path, reason: 'already reached by another path' });
    return this.seen.size < this.seen.add(real).size;
  }
}

/** Most JSON files are not datasets. Undefined for one that may be. Any other fault is the scan's to report. */
async function asSettings(file: string, options: ReadingOptions): Promise<Skipped | undefined> {
  let isProse = false;
  try {
    const listeners = { isGlimpse: true, onLeftOut: () => (isProse = true) };
    const entries = read({ file, format: json }, options, listeners)[Symbol.asyncIterator]();
    await entries.next();
    await entries.return?.();
    return undefined;
  } catch (error) {
    return error instanceof NoRows ? { file, reason: 'JSON without rows of text', isProse } : undefined;
  }
}

async function isReport(file: string, size: number): Promise<boolean> {
  const handle = await open(file);
  const textAt = async (position: number): Promise<string> => {
    const { buffer, bytesRead } = await handle.read({ buffer: Buffer.alloc(TELLING_LENGTH), position });
    return buffer.toString('utf8', 0, bytesRead);
  };
  try {
    const start = await textAt(0);
    return isOwnReport(start, size > TELLING_LENGTH ? await textAt(size - TELLING_LENGTH) : start);
  } finally {
    await handle.close();
  }
}

/** Where the two sides of an export go. */
import { readdir } from 'node:fs/promises';
import { extname, join, relative } from 'node:path';
import { COMPRESSED } from '../../core/compression';
import { Problem } from '../../core/failure';
import { isFolder, isWithin, placeOf } from '../../disk/paths';
import { formatOfFile } from '../../formats';
import { type Side, SIDES } from '../../formats/export-plan';
import type { Input } from '../../scan/input';

export const GZIP = /\.gz$/i;

export type Sides = Readonly<Record<Side, string>>;

export function checkFiles(paths: Sides, { file, format }: Input): void {
  for (const path of SIDES.map((side) => paths[side])) {
    if (COMPRESSED.test(path) && !GZIP.test(path)) {
      throw new Problem(
        `Cannot write ${path}: the rows go out plain or under gzip, so end its name without ${extname(path)}, or with .gz.`,
      );
    }
    const plain = path.replace(GZIP, '');
    const named = formatOfFile(plain);
    const fits = format.writtenAs
      ? plain.toLowerCase().endsWith(format.writtenAs)
      : named?.title === format.title || named === formatOfFile(file);
    if (named && !fits) {
      throw new Problem(
        `Cannot write ${path}: the rows go out as ${format.writtenAs ?? format.name}, so give it that extension.`,
      );
    }
  }
  if (placeOf(paths.kept).toLowerCase() === placeOf(paths.quarantine).toLowerCase()) {
    throw new Problem('The kept and the quarantined rows need a file each.');
  }
}

/** Two folders that mirror the one that is exported. */
export class Mirror {
  constructor(
    private readonly source: string,
    private readonly folders: Sides,
  ) {
    const [kept = '', quarantine = ''] = SIDES.map((side) => placeOf(folders[side]).toLowerCase());
    if (isWithin(kept, quarantine) || isWithin(quarantine, kept)) {
      throw new Problem('The kept and the quarantined rows need a folder each, and neither may lie in the other.');
    }
    for (const folder of SIDES.map((side) => folders[side])) {
      if (isWithin(placeOf(source), placeOf(folder))) {
        throw new Problem(`Cannot write ${folder}: it holds the files to read.`);
      }
      if (!isFolder(folder) && formatOfFile(folder)) {
        throw new Problem(`Cannot write ${folder}: a folder is exported to a folder, so give that no extension.`);
      }
    }
  }

  /** Those that a later scan of the source would meet. */
  get inner(): string[] {
    return SIDES.map((side) => this.folders[side]).filter((folder) => isWithin(placeOf(folder), placeOf(this.source)));
  }

  /** For a file that is copied as it is. */
  pathsOf(file: string): Sides {
    const within = isWithin(file, this.source)
      ? relative(this.source, file)
      : relative(placeOf(this.source), placeOf(file));
    return { kept: join(this.folders.kept, within), quarantine: join(this.folders.quarantine, within) };
  }

  /** For a file whose rows are dealt out, which may change its extension or its compression. */
  pathsOfRows({ file, format }: Input): Sides {
    const { kept, quarantine } = this.pathsOf(file);
    const renamed = (path: string): string =>
      format.writtenAs
        ? path.slice(0, path.length - extname(path).length) + format.writtenAs
        : path.replace(COMPRESSED, '.gz');
    return { kept: renamed(kept), quarantine: renamed(quarantine) };
  }

  /** The data in the two folders that is not among these paths, and so would pass for a part of the export. */
  async othersThan(paths: readonly string[]): Promise<string[]> {
    const own = new Set(paths.map(placeOf));
    const present: string[] = [];
    for (const folder of SIDES.map((side) => this.folders[side]).filter(isFolder)) {
      for (const name of await readdir(folder, { recursive: true })) present.push(join(folder, name));
    }
    return present.filter(
      (path) =>
        formatOfFile(path) && !/[/\\]cache-\w+\.arrow$/.test(path) && !isFolder(path) && !own.has(placeOf(path)),
    );
  }
}

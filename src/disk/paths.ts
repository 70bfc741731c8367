import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** Or is that itself. */
export function isWithin(path: string, folder: string): boolean {
  const inner = relative(folder, path);
  return inner.split(sep)[0] !== '..' && !isAbsolute(inner);
}

/** Whether each path lies in one of the folders, or is one of them. */
export function areWithin(paths: readonly string[], folders: readonly string[]): boolean {
  return paths.every((path) => folders.some((folder) => isWithin(path, folder)));
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The deepest folder that holds all of these files and folders. */
export function folderAround(paths: readonly string[]): string {
  const folders = paths.map((path) => resolve(isFolder(path) ? path : dirname(path)));
  return folders.reduce((around, folder) => {
    let outer = around;
    while (!isWithin(folder, outer) && dirname(outer) !== outer) outer = dirname(outer);
    return outer;
  });
}

/** One spelling for all those of a place, also if nothing is there yet. */
export function placeOf(path: string): string {
  const whole = resolve(path);
  try {
    return realpathSync.native(whole);
  } catch {
    return dirname(whole) === whole ? whole : join(placeOf(dirname(whole)), basename(whole));
  }
}

/** From the working folder, if it lies in that. A report that is sent to others should not name the user's home. */
export function briefPath(path: string): string {
  return isWithin(path, '.') ? relative('.', path) || '.' : path;
}

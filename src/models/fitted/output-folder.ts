import { accessSync, constants, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describeFileError, Problem } from '../../core/failure';
import { STAND_IN_FILE } from '../../core/own-files';
import { replaceFiles } from '../../disk/draft';

/** The files by which a folder is known for one kind of model or another. */
const MANIFESTS = ['config.json', 'head.json', STAND_IN_FILE, 'detector.json'] as const;

/** Minutes of fitting must not end at a folder that cannot take the result. */
export function prepareFolder(folder: string, manifest: (typeof MANIFESTS)[number]): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new Problem(`Cannot write the folder ${folder}: ${describeFileError(error)}.`);
  }
  const names = readdirSync(folder);
  if (!names.includes(manifest) && MANIFESTS.some((name) => names.includes(name))) {
    throw new Problem(`${folder} holds a model, which another in the same folder would hide. Name another folder.`);
  }
}

/** Replaces all the files or none. The last one appears last. */
export function writeFiles(folder: string, files: Readonly<Record<string, string | Buffer>>): void {
  try {
    replaceFiles(Object.entries(files).map(([name, content]) => [join(folder, name), content]));
  } catch (error) {
    throw new Problem(`Cannot write the folder ${folder}: ${describeFileError(error)}.`);
  }
}

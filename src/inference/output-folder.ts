import { accessSync, constants, mkdirSync, readdirSync } from 'node:fs';
import { messageOf, Problem } from '../core/failure';

/** The files by which a folder is known for one kind of model or another. */
const MANIFESTS = ['config.json', 'head.json', 'victim.json', 'detector.json'] as const;

/** Minutes of fitting must not end at a folder that cannot take the result. */
export function prepareFolder(folder: string, manifest: (typeof MANIFESTS)[number]): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new Problem(`Cannot write the folder ${folder}: ${messageOf(error)}.`);
  }
  const names = readdirSync(folder);
  if (!names.includes(manifest) && MANIFESTS.some((name) => names.includes(name))) {
    throw new Problem(`${folder} holds a model, which another in the same folder would hide. Name another folder.`);
  }
}

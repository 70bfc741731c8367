import { accessSync, constants, mkdirSync, readdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { describeFileError, Problem } from '../../core/failure';
import { STAND_IN_FILE } from '../../core/own-files';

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

/** Replaces all the files or none, since each is written before any is put in place. The last one appears last. */
export async function writeFiles(folder: string, files: Readonly<Record<string, string | Buffer>>): Promise<void> {
  const write = async (remaining: [string, string | Buffer][]): Promise<void> => {
    const [name, content] = remaining.pop() ?? [];
    if (name === undefined || content === undefined) return;
    // The library's own write does not notice that a full disk took only a part, so we fill its draft.
    const tmpfileCreated: (draft: string) => unknown = async (draft) => {
      await writeFile(draft, content, { flush: true });
      await write(remaining);
    };
    await writeFileAtomic(join(folder, name), '', { tmpfileCreated });
  };
  await write(Object.entries(files)).catch((error: unknown) => {
    throw new Problem(`Cannot write the folder ${folder}: ${describeFileError(error)}.`);
  });
}

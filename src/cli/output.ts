import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { open, realpath, rename, stat } from 'node:fs/promises';
import { Problem } from '../core/failure';
import { describeFileError } from '../scan/discovery';

export interface Output {
  write(text: string): Promise<void>;
  /** A file appears only now, so it is whole or absent. */
  finish(): Promise<void>;
}

export const standardOutput: Output = {
  async write(text) {
    if (!process.stdout.write(text)) await once(process.stdout, 'drain');
  },
  finish: () => Promise.resolve(),
};

export async function fileOutput(path: string, inputs: readonly string[]): Promise<Output> {
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory()) throw new Problem(`Cannot write ${path}: it is a folder.`);
  for (const input of existing ? inputs : []) {
    const { dev, ino } = (await stat(input).catch(() => undefined)) ?? {};
    if (dev === existing?.dev && ino === existing?.ino) {
      throw new Problem(`Cannot write ${path}: it is one of the files to read.`);
    }
  }

  // Something like /dev/null must be written to, and not replaced.
  const isDevice = existing !== undefined && !existing.isFile();
  const target = existing && !isDevice ? await realpath(path) : path;
  const draft = isDevice ? target : `${target}.${process.pid}.tmp`;
  const handle = await open(draft, 'w').catch((error: unknown) => {
    throw new Problem(`Cannot write ${path}: ${describeFileError(error)}.`);
  });
  if (!isDevice) process.once('exit', () => rmSync(draft, { force: true }));
  return {
    write: (text) => handle.writeFile(text),
    async finish() {
      await handle.close();
      if (!isDevice) await rename(draft, target);
    },
  };
}

import { once } from 'node:events';
import { fstatSync, rmSync, writeFileSync } from 'node:fs';
import { open, readdir, realpath, rename, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { codeOf, describeFileError, Problem } from '../core/failure';
import { VERDICTS_FILE } from '../core/review';

export interface Output {
  write(content: string | Uint8Array): Promise<void>;
  /** Ends the writing. This is the last point at which a full disk can show. */
  close(): Promise<void>;
  /** A file appears only now, so it is whole or absent. */
  finish(): Promise<void>;
  /** Removes what was written, unless it was finished. */
  discard(): Promise<void>;
}

/** Writes to standard output, and says whether that is ready for more. A failure is its `error` event. */
export function print(content: string | Uint8Array): boolean {
  if (!fstatSync(process.stdout.fd).isFile()) return process.stdout.write(content);
  try {
    // Node's stream for a file does not notice that a full disk took only a part.
    writeFileSync(process.stdout.fd, content);
  } catch (error) {
    process.stdout.emit('error', error);
  }
  return true;
}

export const standardOutput: Output = {
  async write(text) {
    if (!print(text)) await once(process.stdout, 'drain');
  },
  close: () => Promise.resolve(),
  finish: () => Promise.resolve(),
  discard: () => Promise.resolve(),
};

/** @param inputs the files that must not be written over. */
export async function outputTo(target: string | Output, inputs: readonly string[]): Promise<Output> {
  return typeof target === 'string' ? fileOutput(target, inputs) : target;
}

/** write-file-atomic takes a file in one piece, and cannot find the draft of a process that was killed. */
async function fileOutput(path: string, inputs: readonly string[]): Promise<Output> {
  const existing = await stat(path, { bigint: true }).catch(() => undefined);
  if (existing?.isDirectory()) throw new Problem(`Cannot write ${path}: it is a folder.`);
  if (basename(path) === VERDICTS_FILE) throw new Problem(`Cannot write ${path}: that is the file of verdicts.`);
  for (const input of existing ? inputs : []) {
    const { dev, ino } = (await stat(input, { bigint: true }).catch(() => undefined)) ?? {};
    if (dev === existing?.dev && ino === existing?.ino) {
      throw new Problem(`Cannot write ${path}: it is one of the files to read.`);
    }
  }

  // Something like /dev/null must be written to, and not replaced.
  const isDevice = existing !== undefined && !existing.isFile();
  const target = existing && !isDevice ? await realpath(path) : path;
  const draft = isDevice ? target : `${target}.rtd-guard-${process.pid}.tmp`;
  if (!isDevice) await removeOrphanedDrafts(target);
  const cannotWrite = (error: unknown): never => {
    throw new Problem(`Cannot write ${path}: ${describeFileError(error)}.`);
  };
  const handle = await open(draft, 'w').catch(cannotWrite);
  const removeDraft = (): void => void (isDevice || rmSync(draft, { force: true }));
  process.once('exit', removeDraft);
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> =>
    (closed ??= (isDevice ? handle.close() : handle.sync().then(() => handle.close())).catch(cannotWrite));
  return {
    write: (text) => handle.writeFile(text).catch(cannotWrite),
    close,
    async finish() {
      await close();
      if (!isDevice) await rename(draft, target).catch(cannotWrite);
    },
    async discard() {
      await handle.close();
      process.off('exit', removeDraft);
      removeDraft();
    },
  };
}

/** A process that was killed could not remove its own. */
async function removeOrphanedDrafts(target: string): Promise<void> {
  for (const name of await readdir(dirname(target)).catch(() => [])) {
    const [, owner, pid] = /^(.*)\.rtd-guard-(\d+)\.tmp$/.exec(name) ?? [];
    if (owner === basename(target) && !isRunning(Number(pid))) rmSync(join(dirname(target), name), { force: true });
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

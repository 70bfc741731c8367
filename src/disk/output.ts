import { once } from 'node:events';
import { fstatSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { codeOf, describeFileError, Problem } from '../core/failure';
import { CONFIGURATION_FILE } from '../core/options';
import { VERDICTS_FILE } from '../core/review';
import { Draft, DRAFT_NAME } from './draft';
import { placeOf } from './paths';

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

const RESERVED_NAMES = new Map([
  [VERDICTS_FILE, 'the file of verdicts'],
  [CONFIGURATION_FILE, 'the configuration'],
]);

/** Opens the files that one operation writes. None of them can take the place of a file that it reads. */
export class Outputs {
  private inputIdentities: Set<string | undefined> | undefined;
  private readonly listings = new Map<string, string[]>();

  constructor(private readonly inputs: readonly string[]) {}

  /** Throws if the path must not be written, by whatever link or spelling it is reached. */
  check(path: string): void {
    const reserved = RESERVED_NAMES.get(basename(path));
    if (reserved !== undefined) throw new Problem(`Cannot write ${path}: that is ${reserved}.`);
    const identity = identityOf(path);
    if (identity === undefined) return;
    if (statSync(path).isDirectory()) throw new Problem(`Cannot write ${path}: it is a folder.`);
    this.inputIdentities ??= new Set(this.inputs.map(identityOf));
    if (this.inputIdentities.has(identity)) throw new Problem(`Cannot write ${path}: it is one of the files to read.`);
  }

  async open(path: string | Output): Promise<Output> {
    if (typeof path !== 'string') return path;
    this.check(path);
    const existing = await stat(path).catch(() => undefined);
    // Something like /dev/null must be written to, and not replaced.
    if (existing && !existing.isFile()) return deviceAt(path);
    await this.removeOrphanedDrafts(placeOf(path));
    return draftFor(path);
  }

  /** A process that was killed could not remove its own. */
  private async removeOrphanedDrafts(target: string): Promise<void> {
    const folder = dirname(target);
    const names =
      this.listings.get(folder) ?? (await readdir(folder).catch(() => [])).filter((name) => DRAFT_NAME.test(name));
    this.listings.set(folder, names);
    for (const name of names) {
      const [, owner, pid] = DRAFT_NAME.exec(name) ?? [];
      if (owner === basename(target) && !isRunning(Number(pid))) rmSync(join(folder, name), { force: true });
    }
  }
}

async function draftFor(path: string): Promise<Output> {
  const draft = await writing(path, () => new Draft(path));
  const close = (): Promise<void> => writing(path, () => draft.close());
  return {
    write: (content) => writing(path, () => draft.write(content)),
    close,
    async finish() {
      await close();
      // It may have taken hours.
      draft.keep();
      await writing(path, () => draft.finish(), ` What was to be there is whole, in ${draft.path}.`);
    },
    discard: () => writing(path, () => draft.discard()),
  };
}

async function deviceAt(path: string): Promise<Output> {
  const handle = await writing(path, () => open(path, 'w'));
  const close = (): Promise<void> => writing(path, () => handle.close());
  return { write: (content) => writing(path, () => handle.writeFile(content)), close, finish: close, discard: close };
}

async function writing<T>(path: string, step: () => T | Promise<T>, remark = ''): Promise<T> {
  try {
    return await step();
  } catch (error) {
    throw new Problem(`Cannot write ${path}: ${describeFileError(error)}.${remark}`);
  }
}

function identityOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev} ${ino}`;
  } catch {
    return undefined;
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

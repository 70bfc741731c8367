/** The one way to write a file, which is either as it was or wholly new. */
import { closeSync, fchmodSync, fchownSync, fsyncSync, openSync, rmSync, statSync, writeFileSync } from 'node:fs';
import stubborn from 'stubborn-fs';
import { placeOf } from './paths';

/** The name of a draft's file, with that of its target and the id of its process. */
export const DRAFT_NAME = /^(.*)\.rtd-guard-(\d+)\.tmp$/;

const unfinished = new Set<string>();
process.once('exit', () => unfinished.forEach((path) => rmSync(path, { force: true })));

/** write-file-atomic takes a file in one piece, and does not notice that a full disk took only a part. */
export class Draft {
  readonly path: string;
  /** For a link, what that points to. */
  private readonly target: string;
  private descriptor: number | undefined;

  constructor(target: string) {
    this.target = placeOf(target);
    this.path = `${this.target}.rtd-guard-${process.pid}.tmp`;
    const existing = statSync(this.target, { throwIfNoEntry: false });
    const descriptor = (this.descriptor = openSync(this.path, 'w', existing?.mode));
    unfinished.add(this.path);
    if (!existing) return;
    // Only root may give a file away, and some file systems have no permissions at all.
    tryTo(() => fchownSync(descriptor, existing.uid, existing.gid));
    tryTo(() => fchmodSync(descriptor, existing.mode));
  }

  write(content: string | Uint8Array): void {
    writeFileSync(this.descriptor ?? -1, content);
  }

  /** This is the last point at which a full disk can show. */
  close(): void {
    if (this.descriptor !== undefined) fsyncSync(this.descriptor);
    this.release();
  }

  finish(): void {
    this.close();
    move(this.path, this.target);
    this.keep();
  }

  /** Leaves it where it is, whatever follows. */
  keep(): void {
    unfinished.delete(this.path);
  }

  /** Removes what was written, unless it was finished or is kept. */
  discard(): void {
    this.release();
    if (unfinished.delete(this.path)) rmSync(this.path, { force: true });
  }

  private release(): void {
    const { descriptor } = this;
    this.descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** All are written before any is put in place, and the last one appears last. */
export function replaceFiles(files: Iterable<readonly [path: string, content: string | Uint8Array]>): void {
  const drafts: Draft[] = [];
  try {
    for (const [path, content] of files) {
      const draft = new Draft(path);
      drafts.push(draft);
      draft.write(content);
      draft.close();
    }
    for (const draft of drafts) draft.finish();
  } finally {
    for (const draft of drafts) draft.discard();
  }
}

export function replaceFile(path: string, content: string): void {
  replaceFiles([[path, content]]);
}

/** On Windows, a virus scanner holds a new file for a moment, and a rename fails meanwhile. */
export function move(from: string, to: string): void {
  stubborn.retry.renameSync({ timeout: 5000 })(from, to);
}

function tryTo(step: () => void): void {
  try {
    step();
  } catch {
    // The file is as good without it.
  }
}

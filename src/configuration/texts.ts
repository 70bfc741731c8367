/** Where the texts of configurations are kept. */
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import { replaceFile } from '../disk/draft';

export interface Texts {
  has(file: string): boolean;
  read(file: string): string;
  /** Gives the path that was written, which for a link is its target's. */
  write(file: string, text: string): string;
}

export const ON_DISK: Texts = {
  has: existsSync,
  read: (file) => decode(readFileSync(file)),
  write(file, text) {
    const target = existsSync(file) ? realpathSync(file) : file;
    replaceFile(target, text);
    return target;
  },
};

/** What is written stays in memory, so that a choice can be tried exactly as it would be saved. */
export function draftsOver(texts: Texts): Texts {
  const drafts = new Map<string, string>();
  return {
    has: (file) => drafts.has(file) || texts.has(file),
    read: (file) => drafts.get(file) ?? texts.read(file),
    write: (file, text) => (drafts.set(file, text), file),
  };
}

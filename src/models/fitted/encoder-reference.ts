/** A head or a stand-in names an encoder's folder from its own, so that the two can move to another machine together. */
import { realpathSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';

/** @param encoder a hub id, or an absolute path. */
export function storedReference(encoder: string, folder: string): string {
  if (!isAbsolute(encoder)) return encoder;
  const path = relative(realpathSync(folder), realpathSync(encoder));
  return isAbsolute(path) ? path : `./${path.split(sep).join('/')}`.replace(/^\.\/\.\.(?=\/|$)/, '..');
}

export function resolvedReference(stored: string, folder: string): string {
  return stored.startsWith('.') ? resolve(realpathSync(folder), stored) : stored;
}

/** A model's folder is found from where the option was written, and not from the working directory. */
import { existsSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { isBuiltinHead, MODEL_OPTIONS, NO_VICTIM, type OptionLayer } from '../core/options';
import { isInterpreterPath, pythonFunctionIn, referenceTo } from '../core/python/reference';

export function withFoldersFrom(base: string, options: OptionLayer): OptionLayer {
  return withFolders(options, base, (folder) => folder);
}

/** For writing them down, so that the data and its models can move together. */
export function withFoldersRelativeTo(base: string, options: OptionLayer): OptionLayer {
  return withFolders(options, '.', (folder) => {
    const path = relative(base, folder);
    return isAbsolute(path) ? path : `${path.startsWith('..') ? '' : './'}${path.split(sep).join('/')}`;
  });
}

function withFolders(options: OptionLayer, from: string, spell: (folder: string) => string): OptionLayer {
  const changed = { ...options };
  if (options.fitted) changed.fitted = options.fitted.map((folder) => spell(resolve(from, folder)));
  if (options.python !== undefined && isInterpreterPath(options.python)) {
    changed.python = spell(resolve(from, options.python));
  }
  const inPython = pythonFunctionIn(options.victim ?? '');
  if (inPython) changed.victim = referenceTo({ ...inPython, file: spell(resolve(from, inPython.file)) });
  for (const key of MODEL_OPTIONS) {
    const value = options[key];
    if (value === undefined || value === 'auto' || value === NO_VICTIM || isBuiltinHead(value)) continue;
    if (value.startsWith('.') || existsSync(resolve(from, value))) changed[key] = spell(resolve(from, value));
  }
  return changed;
}

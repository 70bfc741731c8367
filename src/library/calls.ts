/** What all of the library's calls share. */
import { settableSchema } from '../configuration/schema';
import type { Observer } from '../core/observer';
import { type OptionLayer, parseOptions } from '../core/options';

/** A program has no terminal of ours, and Node's warnings are what it can listen to or silence. */
export const WARNINGS: Observer = {
  notice: ({ kind, message }) => void (kind === 'info' || process.emitWarning(message, 'RtdGuardWarning')),
  download: () => undefined,
};

/** A victim or detector of the caller's own is no option. */
export function optionsIn(given: object): OptionLayer {
  const isOption = ([key, value]: [string, unknown]): boolean =>
    value !== undefined && !(['victim', 'detector'].includes(key) && typeof value === 'object');
  return parseOptions(
    settableSchema,
    Object.fromEntries(Object.entries(given).filter(isOption)),
    (key) => `The option ${key}`,
  );
}

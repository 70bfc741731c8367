import type { Options } from '../../core/options';
import type { Checker } from './checker';
import type { Engine } from './engine';

/**
 * What a scan takes for its engine if it is to ask no model.
 * @param reason why a text that the cache lacks is unchecked.
 */
export function cacheOnly(
  engine: Engine,
  reason: string,
  signal: AbortSignal,
): Pick<Engine, 'checkerFor'> & { readonly hasOpened: (options: Options) => boolean } {
  const checkers = new Map<string, Promise<Checker>>();
  return {
    hasOpened: (options) => checkers.has(JSON.stringify(options)),
    checkerFor(options) {
      const key = JSON.stringify(options);
      const checker = checkers.get(key) ?? engine.cachedCheckerFor(options, reason, signal);
      checkers.set(key, checker);
      return checker;
    },
  };
}

import type { Observer } from '../core/observer';
import type { Evidence } from '../core/scoring/detector';
import type { EditorSettings } from '../protocol';
import { DiskCache } from '../store/disk-cache';
import { rememberingOnly, type ResultCache } from '../store/result-cache';

/** The cache that the settings name now. */
export class ChosenCache implements ResultCache {
  private current: ResultCache;
  readonly recent: ResultCache = {
    recall: (identity, keys) => (this.current.recent ?? this.current).recall(identity, keys),
    store: (identity, results) => this.store(identity, results),
  };

  constructor(
    private settings: EditorSettings,
    private readonly observer: Observer,
  ) {
    this.current = cacheFor(settings, observer);
  }

  get isLasting(): true | undefined {
    return this.current.isLasting;
  }

  /** Says whether the settings name another cache. */
  follow(settings: EditorSettings): boolean {
    const deciding = settings.noCache ? (['noCache'] as const) : (['noCache', 'cacheDir', 'cacheSize'] as const);
    const isOther = deciding.some((key) => settings[key] !== this.settings[key]);
    if (isOther) [this.settings, this.current] = [settings, cacheFor(settings, this.observer)];
    return isOther;
  }

  recall<T = Evidence>(identity: string, keys: readonly string[]): Map<string, T> {
    return this.current.recall(identity, keys);
  }

  store(identity: string, results: ReadonlyMap<string, object>): void {
    this.current.store(identity, results);
  }
}

function cacheFor(settings: EditorSettings, observer: Observer): ResultCache {
  return settings.noCache ? rememberingOnly() : new DiskCache(settings, observer);
}

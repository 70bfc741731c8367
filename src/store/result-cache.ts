import { LRUCache } from 'lru-cache';
import { type Attempt, declared, isFailure, itemAt } from '../core/failure';
import { distinct, keyOf, type Query } from '../core/query';
import type { Evidence } from '../core/scoring/detector';

/** Evidence, victims' answers and servers' fingerprints. It is disposable: whatever goes wrong with it costs only time. */
export interface ResultCache {
  /** Whether it outlives the process. */
  readonly isLasting?: true;
  /** Where a cache that serves nothing keeps what it was given, for showing results that have been computed already. */
  readonly recent?: ResultCache;
  recall<T = Evidence>(identity: string, keys: readonly string[]): Map<string, T>;
  store(identity: string, results: ReadonlyMap<string, object>): void;
}

export const NO_CACHE: ResultCache = { recall: () => new Map(), store: () => undefined };

export interface Recalled<T extends object> {
  readonly result: Attempt<T>;
  readonly cached: boolean;
}

/** Equal queries are computed once. A failure is never cached. */
export async function throughCache<T extends object>(
  cache: ResultCache,
  identity: string,
  queries: readonly Query[],
  compute: (unknown: readonly Query[]) => Promise<Attempt<T>[]>,
): Promise<Recalled<T>[]> {
  const known = cache.recall<T>(identity, queries.map(keyOf));
  const unknown = distinct(queries).filter((query) => !known.has(keyOf(query)));
  const results = unknown.length > 0 ? await compute(unknown) : [];
  const fresh = new Map(unknown.map((query, index) => [keyOf(query), itemAt(results, index)]));
  cache.store(identity, new Map([...fresh].filter(([, result]) => !isFailure(result))));
  return queries
    .map(keyOf)
    .map((key) => ({ result: declared(known.get(key) ?? fresh.get(key)), cached: known.has(key) }));
}

/** For an editor whose cache is off: every check asks the models afresh, but its views can still follow an edit. */
export function rememberingOnly(): ResultCache {
  const recent = new MemoryCache();
  return { ...NO_CACHE, recent, store: (identity, results) => recent.store(identity, results) };
}

/** Keeps results only for as long as the process, and only the latest. */
export class MemoryCache implements ResultCache {
  private readonly results = new LRUCache<string, string>({
    maxSize: 64e6,
    sizeCalculation: (json, key) => json.length + key.length,
  });

  recall<T = Evidence>(identity: string, keys: readonly string[]): Map<string, T> {
    const found = keys.map((key) => [key, this.results.get(`${identity} ${key}`)] as const);
    return new Map(found.flatMap(([key, json]) => (json === undefined ? [] : [[key, JSON.parse(json) as T]])));
  }

  store(identity: string, results: ReadonlyMap<string, object>): void {
    for (const [key, result] of results) this.results.set(`${identity} ${key}`, JSON.stringify(result));
  }
}

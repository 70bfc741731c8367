import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { Database } from 'node-sqlite3-wasm';
import type { Evidence } from '../core/detector';
import { type Attempt, isFailure, itemAt, messageOf } from '../core/failure';
import type { Observer } from '../core/observer';

/** Evidence, victims' answers and servers' fingerprints. It is disposable: whatever goes wrong with it costs only time. */
export interface ResultCache {
  recall<T = Evidence>(identity: string, texts: readonly string[]): Map<string, T>;
  store(identity: string, results: ReadonlyMap<string, object>): void;
  close(): void;
}

export const NO_CACHE: ResultCache = { recall: () => new Map(), store: () => undefined, close: () => undefined };

export interface Recalled<T extends object> {
  readonly result: Attempt<T>;
  readonly cached: boolean;
}

/** Equal texts are computed once. A failure is never cached. */
export async function throughCache<T extends object>(
  cache: ResultCache,
  identity: string,
  texts: readonly string[],
  compute: (unknown: readonly string[]) => Promise<Attempt<T>[]>,
): Promise<Recalled<T>[]> {
  const distinct = [...new Set(texts)];
  const known = cache.recall<T>(identity, distinct);
  const unknown = distinct.filter((text) => !known.has(text));
  const results = unknown.length > 0 ? await compute(unknown) : [];
  const fresh = unknown.map((text, index) => [text, itemAt(results, index)] as const);
  cache.store(identity, new Map(fresh.filter(([, result]) => !isFailure(result))));
  return texts.map((text) => ({
    result: known.get(text) ?? itemAt(results, unknown.indexOf(text)),
    cached: known.has(text),
  }));
}

export function defaultCacheFolder(): string {
  return envPaths('rtd-guard', { suffix: '' }).cache;
}

/** Raise this when evidence changes its shape, or a correction changes its values. */
const VERSION = 2;
const MOST_BYTES = 1e9;
/** A transaction takes milliseconds, so an older lock belongs to a process that was killed. */
const STALE_LOCK_MS = 10_000;

export class DiskCache implements ResultCache {
  private readonly file: string;
  private database: Database | undefined;
  private hasWarned = false;

  constructor(
    private readonly folder: string,
    private readonly observer: Observer,
    private readonly mostBytes = MOST_BYTES,
  ) {
    this.file = join(folder, `evidence-${VERSION}.sqlite`);
  }

  recall<T = Evidence>(identity: string, texts: readonly string[]): Map<string, T> {
    const found = new Map<string, T>();
    this.transact((database) => {
      for (const text of texts) {
        const key = keyOf(identity, text);
        const { json, checksum } = database.get('SELECT json, checksum FROM evidence WHERE key = ?', key) ?? {};
        if (typeof json === 'string' && checksum === digest(key + json)) found.set(text, JSON.parse(json) as T);
      }
    });
    return found;
  }

  store(identity: string, results: ReadonlyMap<string, object>): void {
    if (results.size === 0) return;
    this.transact((database) => {
      for (const [text, evidence] of results) {
        const [key, json] = [keyOf(identity, text), JSON.stringify(evidence)];
        database.run('INSERT OR REPLACE INTO evidence VALUES (?, ?, ?)', [key, digest(key + json), json]);
      }
      const used = database.get(
        'SELECT (page_count - freelist_count) * page_size AS bytes FROM pragma_page_count, pragma_freelist_count, pragma_page_size',
      );
      if (Number(used?.bytes) > this.mostBytes) {
        database.run(
          'DELETE FROM evidence WHERE rowid <= (SELECT min(rowid) + (max(rowid) - min(rowid)) / 4 FROM evidence)',
        );
      }
    });
  }

  close(): void {
    const { database } = this;
    this.database = undefined;
    if (database?.isOpen) database.close();
  }

  private transact(work: (database: Database) => void): void {
    try {
      const lock = `${this.file}.lock`;
      const lockedAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (Date.now() - lockedAt > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });
      const database = this.database ?? this.open();
      database.exec('BEGIN');
      work(database);
      database.exec('COMMIT');
    } catch (error) {
      this.recover(messageOf(error));
    }
  }

  private open(): Database {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 }); // Evidence quotes the user's text.
    this.database = new Database(this.file);
    this.database.exec(`PRAGMA busy_timeout = 500; PRAGMA synchronous = OFF;
      CREATE TABLE IF NOT EXISTS evidence (key TEXT PRIMARY KEY, checksum TEXT, json TEXT)`);
    return this.database;
  }

  private recover(cause: string): void {
    this.close();
    if (/malformed|not a database/.test(cause)) {
      for (const file of [this.file, `${this.file}-journal`]) rmSync(file, { force: true });
    }
    if (this.hasWarned) return;
    this.hasWarned = true;
    this.observer.notice({
      kind: 'info',
      message: `The result cache in ${this.folder} failed (${cause}). This costs only time.`,
    });
  }
}

function keyOf(identity: string, text: string): string {
  return digest(JSON.stringify([identity, text]));
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 22);
}

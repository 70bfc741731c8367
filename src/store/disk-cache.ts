import { range } from 'd3-array';
import envPaths from 'env-paths';
import { Database, type Statement } from 'node-sqlite3-wasm';
import { hash as digest } from 'node:crypto';
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../core/failure';
import type { Observer } from '../core/observer';
import type { Evidence } from '../core/scoring/detector';
import { megabytes } from '../core/wording/phrases';
import { pack, unpack } from './packing';
import type { ResultCache } from './result-cache';

/** Raise this when evidence changes its shape, or a correction changes its values. */
const VERSION = 5;
export const DEFAULT_CACHE_MEGABYTES = 4000;
/** A transaction takes milliseconds, so an older lock belongs to a process that was killed. */
const STALE_LOCK_MS = 4000;
/** So that making room is as quick as any other transaction. */
const MOST_EVICTED = 2000;

/**
 * This build of SQLite takes its own lock for another's, so it never rolls a journal back, and a kill in mid-write would
 * ruin the file. Its write-ahead log is sound, but needs the file to itself, so the file is closed after each use.
 */
const SET_UP = `PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS results (key BLOB UNIQUE, packed BLOB)`;

export interface CacheSettings {
  readonly cacheDir?: string;
  /** In megabytes. */
  readonly cacheSize?: number;
}

/** Any number of processes can share one, and any of them can be killed. */
export class DiskCache implements ResultCache {
  readonly isLasting = true;
  private readonly folder: string;
  private readonly file: string;
  private readonly mostBytes: number;
  private readonly said = new Set<string>();
  /** Once this is evicted, the cache cannot hold one run's results. */
  private firstStored: number | undefined;

  constructor(
    { cacheDir, cacheSize = DEFAULT_CACHE_MEGABYTES }: CacheSettings,
    private readonly observer: Observer,
  ) {
    this.folder = cacheDir ?? envPaths('rtd-guard', { suffix: '' }).cache;
    this.file = fileIn(this.folder, VERSION);
    this.mostBytes = cacheSize * 1e6;
  }

  recall<T = Evidence>(identity: string, keys: readonly string[]): Map<string, T> {
    const hashOf = hasherFor(identity);
    const hashes = new Map(keys.map((key) => [key, hashOf(key)]));
    const rows = this.transact('SELECT packed FROM results WHERE key = ?', (select) =>
      Array.from(hashes, ([key, hash]) => ({ key, hash, packed: select.get([hash])?.packed })),
    );
    const found = new Map<string, T>();
    for (const { key, hash, packed } of rows ?? []) {
      const result = packed instanceof Uint8Array ? unpack(hash, packed) : undefined;
      if (result) found.set(key, result as T);
    }
    return found;
  }

  store(identity: string, results: ReadonlyMap<string, object>): void {
    if (results.size === 0) return;
    // An older version's file would hold the user's text, and its room, for good.
    if (this.firstStored === undefined) remove(...range(1, VERSION).map((version) => fileIn(this.folder, version)));
    const hashOf = hasherFor(identity);
    const rows = Array.from(results, ([key, result]) => {
      const hash = hashOf(key);
      return [hash, pack(hash, result)];
    });
    this.transact('INSERT OR REPLACE INTO results VALUES (?, ?)', (insert, database) => {
      for (const row of rows) {
        const { lastInsertRowid } = insert.run(row);
        this.firstStored ??= Number(lastInsertRowid);
      }
      this.makeRoom(database);
    });
  }

  private makeRoom(database: Database): void {
    const valueOf = (sql: string): number => Number(Object.values(database.get(sql) ?? {})[0]);
    const pages = valueOf('PRAGMA page_count') - valueOf('PRAGMA freelist_count');
    if (pages * valueOf('PRAGMA page_size') <= this.mostBytes) return;
    const [oldest, newest] = [valueOf('SELECT min(rowid) FROM results'), valueOf('SELECT max(rowid) FROM results')];
    const last = oldest + Math.min(MOST_EVICTED, Math.floor((newest - oldest) / 4));
    database.run('DELETE FROM results WHERE rowid <= ?', last);
    if (last >= (this.firstStored ?? Infinity)) {
      const size = megabytes(this.mostBytes);
      this.sayOnce(
        'warning',
        `This work does not fit in the result cache (${size}), so it cannot be resumed. Raise "cacheSize".`,
      );
    }
  }

  private transact<T>(sql: string, work: (statement: Statement, database: Database) => T): T | undefined {
    const deadline = performance.now() + 2 * STALE_LOCK_MS;
    for (;;) {
      try {
        return this.transactOnce(sql, work);
      } catch (error) {
        const cause = messageOf(error);
        if (cause.includes('locked') && performance.now() < deadline && this.waitForLock()) continue;
        if (/malformed|not a database|no such|has no column/.test(cause)) remove(this.file, `${this.file}-wal`);
        this.sayOnce('info', `The result cache in ${this.folder} failed (${cause}). This costs only time.`);
        return undefined;
      }
    }
  }

  private transactOnce<T>(sql: string, work: (statement: Statement, database: Database) => T): T {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 }); // Evidence quotes the user's text.
    const database = new Database(this.file);
    let statement;
    try {
      database.exec(`${SET_UP}; BEGIN`);
      const result = work((statement = database.prepare(sql)), database);
      statement.finalize();
      database.exec('COMMIT');
      return result;
    } finally {
      // An open statement would keep the file locked. After a failure, closing it throws that failure again.
      try {
        if (statement?.isFinalized === false) statement.finalize();
      } finally {
        database.close();
      }
    }
  }

  /** Whether another try is worth it. */
  private waitForLock(): boolean {
    const lock = `${this.file}.lock`;
    const lockedAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - lockedAt) > STALE_LOCK_MS) return remove(lock);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + 4 * Math.random());
    return true;
  }

  private sayOnce(kind: 'info' | 'warning', message: string): void {
    if (!this.said.has(kind)) this.observer.notice({ kind, message });
    this.said.add(kind);
  }
}

function fileIn(folder: string, version: number): string {
  return join(folder, `evidence-${version}.sqlite`);
}

function hasherFor(identity: string): (key: string) => Buffer {
  const prefix = digest('sha256', identity, 'base64');
  // As JSON, so that halves of surrogate pairs stay apart.
  return (key) => digest('sha256', prefix + JSON.stringify(key), 'buffer').subarray(0, 16);
}

/** Whether they are gone. */
function remove(...paths: string[]): boolean {
  try {
    for (const path of paths) rmSync(path, { recursive: true, force: true });
    return true;
  } catch {
    return false;
  }
}

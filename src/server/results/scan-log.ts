/** What a scan found in one file. The findings are lines of a log on disk, and memory holds only what sorts and filters them. */
import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, mkdirSync, openSync, readSync, rmSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { RULES } from '../../checks';
import type { Dataset } from '../../core/dataset';
import { itemAt, messageOf } from '../../core/failure';
import type { Glance } from '../../core/glance';
import type { Observer } from '../../core/observer';
import type { Options } from '../../core/options';
import type { CleanRanks } from '../../core/scoring/calibration';
import { bytesIn } from '../../formats/text/bytes';
import type { Listing } from '../../protocol';
import { FindingIndex } from './finding-index';
import type { Stamp } from './stamps';
import { cellsIn, type StoredFinding } from './stored-finding';

/** A log of another version, or from other rules, is dropped. Scanning again brings its findings back from the result cache. */
const VERSION = [9, ...RULES.map(({ id }) => id)].join();

export interface ScannedFile
  extends Pick<Listing, 'uri' | 'isEditable'>, Partial<Pick<Listing, 'fields' | 'leftOut' | 'method' | 'needsScan'>> {
  /** Of the content and the settings that the findings came from. */
  readonly stamp: Stamp;
  readonly audit?: AuditFacts;
  /** Of the checker that gave the scores. */
  readonly identity?: string;
  readonly calibration?: CleanRanks;
  /** Absent while the scan is under way. */
  readonly ending?: 'whole' | 'partial';
}

/** What is kept of a file's audit, besides its findings. */
export interface AuditFacts {
  /** Its paths are absolute. */
  readonly dataset: Dataset;
  /** What the audit changed in the file's options. This and the rest are absent until its dataset rules have run. */
  readonly overrides?: Partial<Options>;
  /** The files that a verdict on a leak must leave alone. */
  readonly heldOut?: readonly string[];
  readonly remarks?: readonly string[];
  readonly hasVotes?: boolean;
  /** Only the dataset's first file has it. */
  readonly glance?: Glance;
}

type LogLine = StoredFinding & { readonly version?: string; readonly scanned?: ScannedFile };

const MOST_COLUMNS = 100;

export class ScanLog {
  readonly name: string;
  readonly index = new FindingIndex();
  readonly columns = new Set<string>();
  /** A scan may still hold it, and must not write it again. */
  isRemoved = false;
  /** By position, the findings that could not be written. */
  private readonly unwritten = new Map<number, StoredFinding>();
  /** Undefined once a write has failed. */
  private size: number | undefined = 0;

  private constructor(
    private readonly path: string,
    public scanned: ScannedFile,
    private readonly observer: Observer,
  ) {
    this.name = createHash('sha256').update(scanned.uri).digest('hex').slice(0, 16);
  }

  static begin(folder: string, scanned: ScannedFile, observer: Observer): ScanLog {
    const log = new ScanLog(join(folder, `${crypto.randomUUID()}.log`), scanned, observer);
    log.append([{ version: VERSION, scanned }]);
    return log;
  }

  /** As far as its examples are whole. */
  static async load(path: string, observer: Observer): Promise<ScanLog | undefined> {
    let log: ScanLog | undefined;
    try {
      let rest = Buffer.alloc(0);
      let parts: [line: LogLine, length: number][] = [];
      for await (const chunk of bytesIn(path)) {
        rest = Buffer.concat([rest, chunk]);
        for (let end; (end = rest.indexOf('\n') + 1) > 0; rest = rest.subarray(end)) {
          const line = JSON.parse(rest.toString('utf8', 0, end)) as LogLine;
          if (line.version === VERSION && line.scanned) log ??= new ScanLog(path, line.scanned, observer);
          if (parts.push([line, end]) < (parts[0]?.[0].parts ?? 1)) continue;
          for (const part of parts) log?.take(...part);
          parts = [];
        }
      }
    } catch {
      // What is missing shows as a scan that was interrupted.
    }
    if (log) truncateSync(path, log.size);
    else rmSync(path, { force: true });
    return log;
  }

  note(changes: Partial<ScannedFile>): void {
    const scanned = { ...this.scanned, ...changes };
    if (JSON.stringify(scanned) !== JSON.stringify(this.scanned)) this.append([{ scanned }]);
  }

  append(lines: readonly LogLine[]): void {
    if (this.isRemoved) return;
    const texts = lines.map((line) => `${JSON.stringify(line)}\n`);
    try {
      if (this.size === 0) mkdirSync(dirname(this.path), { recursive: true });
      if (this.size !== undefined) appendFileSync(this.path, texts.join(''), { mode: 0o600 });
    } catch (error) {
      this.size = undefined;
      const message = `The findings cannot be saved (${messageOf(error)}), so they last only as long as this window.`;
      this.observer.notice({ kind: 'warning', message });
    }
    for (const [position, line] of lines.entries()) this.take(line, Buffer.byteLength(itemAt(texts, position)));
  }

  /** The findings may be of several logs. */
  static storedOf(findings: readonly { readonly log: ScanLog; readonly position: number }[]): StoredFinding[] {
    let open: { path: string; descriptor: number } | undefined;
    try {
      return findings.map(({ log: { path, index, unwritten }, position }) => {
        const kept = unwritten.get(position);
        if (kept) return kept;
        const [offset, length] = [index.offsets.at(position), index.lengths.at(position)];
        if (open && open.path !== path) open = void closeSync(open.descriptor);
        open ??= { path, descriptor: openSync(path, 'r') };
        const bytes = Buffer.allocUnsafe(length);
        return JSON.parse(
          bytes.toString('utf8', 0, readSync(open.descriptor, bytes, 0, length, offset)),
        ) as StoredFinding;
      });
    } finally {
      if (open) closeSync(open.descriptor);
    }
  }

  /** Takes the place of a log that no longer holds: as many rows, all unchecked. The file on disk stays until it is removed. */
  voided(reason: string, stamp: Stamp): ScanLog {
    const { uri, isEditable, audit } = this.scanned;
    const log = new ScanLog(
      this.path,
      { uri, isEditable, audit: audit && { dataset: audit.dataset }, stamp, needsScan: reason, ending: 'partial' },
      this.observer,
    );
    [this.isRemoved, log.size] = [true, undefined];
    log.append([{ reason, rows: Math.max(1, this.index.rowCount) }]);
    return log;
  }

  /** The rest of the file counts as unchecked. */
  endEarly(reason: string, rows?: number): void {
    this.append([{ reason, rows }]);
    this.note({ ending: 'partial', needsScan: reason });
  }

  remove(): void {
    this.isRemoved = true;
    try {
      rmSync(this.path, { force: true });
    } catch {
      // The next window finds that it no longer holds.
    }
  }

  private take(line: LogLine, length: number): void {
    const offset = this.size;
    if (this.size !== undefined) this.size += length;
    if (line.scanned) return void (this.scanned = line.scanned);
    if (offset === undefined) this.unwritten.set(this.index.length, line);
    for (const column of Object.keys(cellsIn(line))) {
      if (this.columns.size < MOST_COLUMNS) this.columns.add(column);
    }
    this.index.add(line, offset ?? 0, length);
  }
}

/** What a scan found in one file. The findings are lines of a log on disk, and memory holds only what sorts and filters them. */
import { createHash } from 'node:crypto';
import { readdir, rm, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { rollup } from 'd3-array';
import { RULES } from '../../checks';
import type { Dataset } from '../../core/dataset';
import { itemAt, messageOf } from '../../core/failure';
import type { Glance } from '../../core/glance';
import type { Observer } from '../../core/observer';
import type { Options } from '../../core/options';
import type { CleanRanks } from '../../core/scoring/calibration';
import { bytesIn } from '../../formats/text/bytes';
import type { Listing } from '../../protocol';
import type { Comparing } from '../../scan/audit/groups';
import { Facets } from './facets';
import { FindingIndex } from './finding-index';
import { LogExamples } from './log-examples';
import { SearchIndex } from './search-index';
import { Shelf } from './shelf';
import type { Stamp } from './stamps';
import type { StoredFinding } from './stored-finding';

/** A log of another version, or from other rules, is dropped. Scanning again brings its findings back from the result cache. */
const VERSION = [10, ...RULES.map(({ id }) => id)].join();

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
  /** By path, the stamps of its test sets, by which one is known again after it has moved. */
  readonly testSets?: Readonly<Record<string, string>>;
  /** What the audit changed in the file's options. This and the rest are absent until its dataset rules have run. */
  readonly overrides?: Partial<Options>;
  /** The files that a verdict on a leak must leave alone. */
  readonly heldOut?: readonly string[];
  /** Which rules did not run, and why. */
  readonly remarks?: readonly string[];
  /** Absent if no column names annotators or sources. Only the dataset's first file has the scorecards. */
  readonly groups?: Comparing;
  readonly hasVotes?: boolean;
  /** Only the dataset's first file has it. */
  readonly glance?: Glance;
}

type LogLine = StoredFinding & { readonly version?: string; readonly scanned?: ScannedFile };

/** The files beside a log are made from it again when it is loaded. */
const SUFFIX = '.log';

export class ScanLog {
  readonly name: string;
  readonly index = new FindingIndex();
  readonly facets = new Facets();
  readonly examples: LogExamples;
  /** A scan may still hold it, and must not write it again. */
  isRemoved = false;
  /** Whether a running audit keeps it up to date. */
  isPreview = false;
  /** How many rows the scan that is writing it has yet to reach. They count as unchecked. */
  unreached = 0;
  private readonly search: SearchIndex;
  private lines: Shelf;
  /** The log that it was voided from, whose files go with it. */
  private replaced: ScanLog | undefined;

  /** @param path without one, it is only in memory. */
  private constructor(
    path: string | undefined,
    public scanned: ScannedFile,
    private readonly observer: Observer,
  ) {
    this.name = createHash('sha256').update(scanned.uri).digest('hex').slice(0, 16);
    this.lines = this.shelfAt(path, 0);
    this.search = new SearchIndex(path && `${path}.search`);
    this.examples = new LogExamples(path && `${path}.sketches`, this.index);
  }

  static begin(folder: string | undefined, scanned: ScannedFile, observer: Observer): ScanLog {
    const log = new ScanLog(folder && join(folder, crypto.randomUUID() + SUFFIX), scanned, observer);
    log.append([{ version: VERSION, scanned }]);
    return log;
  }

  /** All that a folder has. What is no log of this version is removed. */
  static async loadAll(folder: string, observer: Observer): Promise<ScanLog[]> {
    const paths = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
    const logs: ScanLog[] = [];
    for (const path of paths.filter((own) => !own.endsWith(SUFFIX))) await rm(path, { force: true });
    for (const path of paths.filter((own) => own.endsWith(SUFFIX))) {
      const log = await ScanLog.load(path, observer).catch(() => undefined);
      if (log) logs.push(log);
    }
    return logs;
  }

  /** As far as its examples are whole. */
  private static async load(path: string, observer: Observer): Promise<ScanLog | undefined> {
    let [log, size]: [ScanLog | undefined, number] = [undefined, 0];
    try {
      let rest = Buffer.alloc(0);
      let parts: [line: LogLine, length: number][] = [];
      for await (const chunk of bytesIn(path)) {
        rest = Buffer.concat([rest, chunk]);
        for (let end; (end = rest.indexOf('\n') + 1) > 0; rest = rest.subarray(end)) {
          const line = JSON.parse(rest.toString('utf8', 0, end)) as LogLine;
          if (line.version === VERSION && line.scanned) log ??= new ScanLog(path, line.scanned, observer);
          if (parts.push([line, end]) < (parts[0]?.[0].parts ?? 1)) continue;
          size = log?.take(parts, size) ?? size;
          parts = [];
        }
      }
    } catch {
      // What is missing shows as a scan that was interrupted.
    }
    if (!log) return void (await rm(path, { force: true }));
    await truncate(path, size);
    log.lines = log.shelfAt(path, size);
    return log;
  }

  note(changes: Partial<ScannedFile>): void {
    const scanned = { ...this.scanned, ...changes };
    if (scanned.ending) this.unreached = 0;
    if (JSON.stringify(scanned) !== JSON.stringify(this.scanned)) this.append([{ scanned }]);
  }

  append(lines: readonly LogLine[]): void {
    if (this.isRemoved) return;
    const texts = lines.map((line) => `${JSON.stringify(line)}\n`);
    this.take(
      lines.map((line, index) => [line, Buffer.byteLength(itemAt(texts, index))]),
      this.lines.size,
    );
    this.lines.append(texts.join(''));
  }

  /** The findings may be of several logs. */
  static storedOf(findings: readonly { readonly log: ScanLog; readonly position: number }[]): StoredFinding[] {
    const read = rollup(
      findings,
      (own) => {
        const { lines, index } = itemAt(own, 0).log;
        return lines.read(own.map(({ position }) => [index.offsets.at(position), index.lengths.at(position)])).values();
      },
      ({ log }) => log,
    );
    return findings.map(({ log }) => JSON.parse(String(read.get(log)?.next().value)) as StoredFinding);
  }

  /** The positions of the findings that hold a text. */
  find(text: string): Promise<Set<number>> {
    return this.search.find(text, () => this.isRemoved);
  }

  /** Takes the place of a log that no longer holds: as many rows, all unchecked. The files on disk stay until it is removed. */
  voided(reason: string, stamp: Stamp): ScanLog {
    const { uri, isEditable, audit } = this.scanned;
    const kept = audit && { dataset: audit.dataset, testSets: audit.testSets };
    const log = new ScanLog(
      undefined,
      { uri, isEditable, audit: kept, stamp, needsScan: reason, ending: 'partial' },
      this.observer,
    );
    [this.isRemoved, log.replaced] = [true, this.replaced ?? this];
    log.append([{ reason, rows: Math.max(1, this.index.rowCount + this.unreached) }]);
    return log;
  }

  /** The rest of the file counts as unchecked. */
  endEarly(reason: string, rows?: number): void {
    this.append([{ reason, rows }]);
    this.note({ ending: 'partial', needsScan: reason });
  }

  remove(): void {
    this.isRemoved = true;
    for (const part of [this.lines, this.search, this.examples, this.replaced]) part?.remove();
  }

  private shelfAt(path: string | undefined, size: number): Shelf {
    const warn = (error: unknown): void => {
      const message = `The findings cannot be saved (${messageOf(error)}), so they last only as long as this window.`;
      this.observer.notice({ kind: 'warning', message });
    };
    return new Shelf(path, warn, size);
  }

  /** Gives the offset after them. */
  private take(lines: readonly (readonly [line: LogLine, length: number])[], start: number): number {
    let offset = start;
    for (const [line, length] of lines) {
      if (line.scanned) this.scanned = line.scanned;
      else {
        this.facets.add(this.index.length, line);
        this.index.add(line, offset, length);
      }
      offset += length;
    }
    const findings = lines.flatMap(([line]) => (line.scanned ? [] : line));
    for (const part of [this.search, this.examples]) part.add(findings);
    return offset;
  }
}

/** What a scan found in one file. The findings are lines of a log on disk, and memory holds only what sorts and filters them. */
import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, mkdirSync, openSync, readSync, rmSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sum } from 'd3-array';
import { RULES, ruleWith } from '../../checks';
import { messageOf } from '../../core/failure';
import { causeOf, type Finding } from '../../core/finding';
import type { Observer } from '../../core/observer';
import type { Options } from '../../core/options';
import type { Anchor, Review } from '../../core/review';
import type { CleanRanks } from '../../core/scoring/calibration';
import { isError, type Rule } from '../../core/signal';
import { countIn, noTotals, type Totals } from '../../core/totals';
import { STOPPED_TOO_EARLY } from '../../core/wording/reasons';
import { bytesIn } from '../../formats/text/bytes';
import type { Listing } from '../../protocol';
import type { Stamp } from './stamps';
import { cellsIn, type EitherSide, type StoredFinding } from './stored-finding';

/** A log of another version, or from other rules, is dropped. Scanning again brings its findings back from the result cache. */
const VERSION = [5, ...RULES.map(({ id }) => id)].join();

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
  /** The paths of the test sets. */
  readonly against: readonly string[];
  /** What the audit changed in the file's options. Absent until its dataset rules have run. */
  readonly overrides?: Partial<Options>;
  readonly remarks?: readonly string[];
}

export interface IndexedFinding extends Anchor {
  readonly log: ScanLog;
  readonly index: number;
  /** Where it is stored in the log, or what would be there if that could not be written. */
  readonly offset: number | StoredFinding;
  readonly length: number;
  readonly score: number;
  /** The lowest threshold that it is checked for. */
  readonly ceiling: number;
  /** Of its signals, the gravest first. */
  readonly rules: EitherSide<readonly Rule[]>;
  /** Why it is unchecked, and for how many passages it stands. */
  readonly cause: string | undefined;
  readonly passages: number;
  review: Review | undefined;
  lapsed: Review | undefined;
}

/** @param threshold in place of the one in force. */
export function sideOf(
  { score, ceiling, log }: IndexedFinding,
  threshold = thresholdOf(log),
): keyof EitherSide<unknown> {
  return score > threshold && ceiling <= threshold ? 'above' : 'within';
}

function thresholdOf({ scanned }: ScanLog): number {
  return scanned.method?.criterion.threshold ?? Infinity;
}

/** Why it is unchecked, if it is. What a rule flags without a score stays flagged. */
export function causeAt(
  { cause, ceiling, rules, log }: IndexedFinding,
  threshold = thresholdOf(log),
): string | undefined {
  return cause ?? (ceiling > threshold && !isError(rules.within[0]) ? STOPPED_TOO_EARLY : undefined);
}

export function rulesOf(finding: IndexedFinding, threshold?: number): readonly Rule[] {
  return causeAt(finding, threshold) === undefined ? finding.rules[sideOf(finding, threshold)] : [];
}

export function statusOf(finding: IndexedFinding, threshold?: number): Finding['status'] {
  if (causeAt(finding, threshold) !== undefined) return 'unchecked';
  return isError(rulesOf(finding, threshold)[0]) ? 'flagged' : 'clear';
}

/** Millions of findings share a few of these. */
const RULE_SETS = new Map<string, IndexedFinding['rules']>();

function rulesWith(within: readonly string[], above: readonly string[]): IndexedFinding['rules'] {
  const key = `${within.join()} ${above.join()}`;
  const rules = RULE_SETS.get(key) ?? { within: within.map(ruleWith), above: above.map(ruleWith) };
  RULE_SETS.set(key, rules);
  return rules;
}

export function totalsOf(findings: readonly IndexedFinding[], threshold?: number): Totals {
  const totals = noTotals();
  for (const finding of findings) {
    countIn(
      totals,
      statusOf(finding, threshold),
      rulesOf(finding, threshold)[0],
      finding.review?.verdict,
      finding.passages,
    );
  }
  return totals;
}

/** It names the file, the place and the text, so that the finding is found again after rows have moved. */
export function idOf({ log, index, key }: IndexedFinding): string {
  return `${log.name}:${index}:${key}`;
}

type LogLine = StoredFinding & { readonly version?: string; readonly scanned?: ScannedFile };

const MOST_COLUMNS = 100;

export class ScanLog {
  readonly name: string;
  readonly findings: IndexedFinding[] = [];
  readonly columns = new Set<string>();
  /** A scan may still hold it, and must not write it again. */
  isRemoved = false;
  private readonly sorted: IndexedFinding[] = [];
  private readonly interned = new Map<string, string>();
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

  /** As far as its lines are whole. */
  static async load(path: string, observer: Observer): Promise<ScanLog | undefined> {
    let log: ScanLog | undefined;
    try {
      let rest = Buffer.alloc(0);
      for await (const chunk of bytesIn(path)) {
        rest = Buffer.concat([rest, chunk]);
        for (let end; (end = rest.indexOf('\n') + 1) > 0; rest = rest.subarray(end)) {
          const line = JSON.parse(rest.toString('utf8', 0, end)) as LogLine;
          if (line.version === VERSION && line.scanned) log ??= new ScanLog(path, line.scanned, observer);
          log?.take(line, end);
        }
      }
    } catch {
      // What is missing shows as a scan that was interrupted.
    }
    if (log) truncateSync(path, log.size);
    else rmSync(path, { force: true });
    return log;
  }

  /** The highest score first. */
  get ranked(): readonly IndexedFinding[] {
    if (this.sorted.length < this.findings.length) {
      for (const finding of this.findings.slice(this.sorted.length)) this.sorted.push(finding);
      this.sorted.sort((a, b) => b.score - a.score);
    }
    return this.sorted;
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
    // Parsed again, so that no finding's id is a slice that keeps a whole row of the file in memory.
    for (const text of texts) this.take(JSON.parse(text) as LogLine, Buffer.byteLength(text));
  }

  /** The findings may be of several logs. */
  static storedOf(findings: readonly IndexedFinding[]): StoredFinding[] {
    let open: { path: string; descriptor: number } | undefined;
    try {
      return findings.map(({ log: { path }, offset, length }) => {
        if (typeof offset !== 'number') return offset;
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

  /** Takes the place of a log that no longer holds: as many passages, all unchecked. The file on disk stays until it is removed. */
  voided(reason: string, stamp: Stamp): ScanLog {
    const { uri, isEditable, audit } = this.scanned;
    const log = new ScanLog(
      this.path,
      { uri, isEditable, audit: audit && { against: audit.against }, stamp, needsScan: reason, ending: 'partial' },
      this.observer,
    );
    [this.isRemoved, log.size] = [true, undefined];
    log.append([
      {
        reason,
        passages: Math.max(
          1,
          sum(this.findings, ({ passages }) => passages),
        ),
      },
    ]);
    return log;
  }

  /** The rest of the file counts as unchecked. */
  endEarly(reason: string, passages?: number): void {
    this.append([{ reason, passages }]);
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
    const offset = this.size ?? line;
    if (this.size !== undefined) this.size += length;
    if (line.scanned) return void (this.scanned = line.scanned);
    const { panelText, reason, passages = 1, score = -Number.MAX_VALUE, ceiling = -Infinity, signals } = line;
    const { key, label, labelNumber, row, field, id } = panelText?.anchor ?? { ...line.row, key: '' };
    for (const column of Object.keys(cellsIn(line))) {
      if (this.columns.size < MOST_COLUMNS) this.columns.add(column);
    }
    this.findings.push({
      log: this,
      index: this.findings.length,
      offset,
      length,
      key,
      label: this.intern(label),
      labelNumber: this.intern(labelNumber),
      row,
      field: this.intern(field),
      id,
      score,
      ceiling,
      rules: rulesWith(signals?.within.rules ?? [], signals?.above.rules ?? []),
      cause: this.intern(reason && causeOf(reason)),
      passages,
      review: undefined,
      lapsed: undefined,
    });
  }

  private intern(text: string | undefined): string | undefined {
    if (text !== undefined && !this.interned.has(text)) this.interned.set(text, text);
    return text === undefined ? undefined : this.interned.get(text);
  }
}

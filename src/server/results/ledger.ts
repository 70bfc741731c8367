/** What a scan found in one file. The items are lines of a log on disk, and memory holds only what sorts and filters them. */
import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, mkdirSync, openSync, readSync, rmSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CleanRanks } from '../../core/calibration';
import { messageOf } from '../../core/failure';
import { causeOf, type Finding, type Rule } from '../../core/finding';
import type { Observer } from '../../core/observer';
import type { Anchor, Review } from '../../core/review';
import { bytesIn } from '../../formats/bytes';
import type { Listing } from '../../protocol';
import type { Item } from './item';

/** A log of another version is dropped. Scanning again brings its findings back from the result cache. */
const VERSION = 1;

export interface Facts extends Pick<Listing, 'uri' | 'isEditable'>, Partial<Pick<Listing, 'fields'>> {
  /** The file's, as it was read. */
  readonly stamp: string;
  /** Of what decided the scores. */
  readonly identity?: string;
  readonly rule?: Rule;
  readonly calibration?: CleanRanks;
  /** Absent while the scan is under way. */
  readonly ending?: 'whole' | 'partial';
}

export interface Entry extends Anchor {
  readonly ledger: Ledger;
  readonly index: number;
  /** Where its item is in the log, or the item itself if that could not be written. */
  readonly offset: number | Item;
  readonly length: number;
  readonly score: number;
  readonly isOdd: boolean;
  readonly isDoubt: boolean;
  /** Why it is unchecked, and for how many passages it stands. */
  readonly cause: string | undefined;
  readonly passages: number;
  review: Review | undefined;
  lapsed: Review | undefined;
}

export function statusOf(
  { cause, isOdd, score, ledger }: Entry,
  threshold = ledger.facts.rule?.threshold ?? Infinity,
): Finding['status'] {
  if (cause !== undefined) return 'unchecked';
  return isOdd || score > threshold ? 'flagged' : 'clear';
}

export function idOf({ ledger, index }: Entry): string {
  return `${ledger.name}:${index}`;
}

type LogLine = Item & { readonly version?: number; readonly facts?: Facts };

const MOST_COLUMNS = 100;

export class Ledger {
  readonly name: string;
  readonly entries: Entry[] = [];
  readonly columns = new Set<string>();
  private readonly path: string;
  private readonly sorted: Entry[] = [];
  private readonly interned = new Map<string, string>();
  /** Undefined once a write has failed. */
  private size: number | undefined = 0;

  private constructor(
    folder: string,
    public facts: Facts,
    private readonly observer: Observer,
  ) {
    this.name = createHash('sha256').update(facts.uri).digest('hex').slice(0, 16);
    this.path = join(folder, `${this.name}.log`);
  }

  static begin(folder: string, facts: Facts, observer: Observer): Ledger {
    const ledger = new Ledger(folder, facts, observer);
    ledger.remove();
    ledger.append([{ version: VERSION, facts }]);
    return ledger;
  }

  /** As far as its lines are whole. */
  static async load(path: string, observer: Observer): Promise<Ledger | undefined> {
    let ledger: Ledger | undefined;
    try {
      let rest = Buffer.alloc(0);
      for await (const chunk of bytesIn(path)) {
        rest = Buffer.concat([rest, chunk]);
        for (let end; (end = rest.indexOf('\n') + 1) > 0; rest = rest.subarray(end)) {
          const line = JSON.parse(rest.toString('utf8', 0, end)) as LogLine;
          if (line.version === VERSION && line.facts) ledger ??= new Ledger(dirname(path), line.facts, observer);
          ledger?.take(line, end);
        }
      }
    } catch {
      // What is missing shows as a scan that was interrupted.
    }
    if (ledger) truncateSync(path, ledger.size);
    else rmSync(path, { force: true });
    return ledger;
  }

  /** The highest score first. */
  get ranked(): readonly Entry[] {
    if (this.sorted.length < this.entries.length) {
      for (const entry of this.entries.slice(this.sorted.length)) this.sorted.push(entry);
      this.sorted.sort((a, b) => b.score - a.score);
    }
    return this.sorted;
  }

  note(changes: Partial<Facts>): void {
    const facts = { ...this.facts, ...changes };
    if (JSON.stringify(facts) !== JSON.stringify(this.facts)) this.append([{ facts }]);
  }

  append(lines: readonly LogLine[]): void {
    const texts = lines.map((line) => `${JSON.stringify(line)}\n`);
    try {
      if (this.size === 0) mkdirSync(dirname(this.path), { recursive: true });
      if (this.size !== undefined) appendFileSync(this.path, texts.join(''), { mode: 0o600 });
    } catch (error) {
      this.size = undefined;
      const message = `The findings cannot be saved (${messageOf(error)}), so they last only as long as this window.`;
      this.observer.notice({ kind: 'warning', message });
    }
    // Parsed again, so that no entry's id is a slice that keeps a whole row of the file in memory.
    for (const text of texts) this.take(JSON.parse(text) as LogLine, Buffer.byteLength(text));
  }

  /** The entries may be of several ledgers. */
  static itemsOf(entries: readonly Entry[]): Item[] {
    let open: { path: string; descriptor: number } | undefined;
    try {
      return entries.map(({ ledger: { path }, offset, length }) => {
        if (typeof offset !== 'number') return offset;
        if (open && open.path !== path) open = void closeSync(open.descriptor);
        open ??= { path, descriptor: openSync(path, 'r') };
        const bytes = Buffer.allocUnsafe(length);
        return JSON.parse(bytes.toString('utf8', 0, readSync(open.descriptor, bytes, 0, length, offset))) as Item;
      });
    } finally {
      if (open) closeSync(open.descriptor);
    }
  }

  remove(): void {
    try {
      rmSync(this.path, { force: true });
    } catch {
      this.size = undefined;
    }
  }

  private take(line: LogLine, length: number): void {
    const offset = this.size ?? line;
    if (this.size !== undefined) this.size += length;
    if (line.facts) return void (this.facts = line.facts);
    const { subject, reason, passages = 1, score = -Number.MAX_VALUE, grounds } = line;
    const { key = '', label, row, field, id } = subject?.anchor ?? {};
    for (const column of Object.keys(subject?.cells ?? {})) {
      if (this.columns.size < MOST_COLUMNS) this.columns.add(column);
    }
    this.entries.push({
      ledger: this,
      index: this.entries.length,
      offset,
      length,
      key,
      label: this.intern(label),
      row,
      field: this.intern(field),
      id,
      score,
      isOdd: grounds?.oddities !== undefined,
      isDoubt: grounds?.contradicted !== undefined,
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

import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { URI } from 'vscode-uri';
import { itemAt, messageOf, Problem } from '../../core/failure';
import type { Listing, Location, Subject } from '../../protocol';
import { placeKey, reviewFrom, type Reviews } from '../../store/reviews';
import type { Records } from '../../store/verdict-file';
import type { Services } from '../services';
import { type Entry, type Facts, Ledger } from './ledger';
import { isOutdated, listingOf, locationOf } from './listing';

/** Each redraws the tree and the desk, on the same cores that run the models. */
const PUBLISH_INTERVAL_MS = 1000;

/** How far a ledger's entries have been given their reviews. */
interface Reviewed {
  readonly records: Records;
  readonly reviews: Reviews;
  entries: number;
  lapsed?: number;
}

/** What scans from disk have found, by file, with the verdicts. It outlives the window. */
export class Results {
  /** Rises with every change. */
  revision = 0;
  readonly loaded: Promise<void>;
  private readonly byUri = new Map<string, Ledger>();
  private readonly reviewed = new WeakMap<Ledger, Reviewed>();
  private readonly unpublished = new Set<Ledger>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly folder: string,
    private readonly services: Pick<Services, 'engine' | 'workspace' | 'observer' | 'verdicts'>,
    private readonly send: (changed: Listing[], uris: string[]) => void,
  ) {
    this.loaded = this.load();
  }

  get ledgers(): Ledger[] {
    return [...this.byUri.values()];
  }

  /** Takes the place of what an earlier scan found in the file. */
  begin(facts: Facts): Ledger {
    const ledger = Ledger.begin(this.folder, facts, this.services.observer);
    this.byUri.set(facts.uri, ledger);
    return ledger;
  }

  remove(ledgers: readonly Ledger[]): void {
    for (const ledger of ledgers) {
      ledger.remove();
      this.byUri.delete(ledger.facts.uri);
    }
    this.touch([]);
  }

  /** To be called when some have changed, or their files or verdicts may have. */
  touch(ledgers: Iterable<Ledger>): void {
    this.revision++;
    for (const ledger of ledgers) this.unpublished.add(ledger);
    this.timer ??= setTimeout(() => this.publish(), PUBLISH_INTERVAL_MS).unref();
  }

  /** Those of the data files in the same folders as some paths, which share one file of verdicts. */
  touchBeside(paths: readonly string[]): void {
    const folders = new Set(paths.map((path) => dirname(path)));
    this.touch(this.ledgers.filter(({ facts }) => folders.has(dirname(URI.parse(facts.uri).fsPath))));
  }

  publish(): void {
    this.timer = void clearTimeout(this.timer);
    const changed = this.ledgers.filter((ledger) => this.unpublished.has(ledger));
    this.unpublished.clear();
    try {
      this.review(changed);
      this.send(changed.map(listingOf), [...this.byUri.keys()]);
    } catch (error) {
      this.services.observer.notice({ kind: 'warning', message: messageOf(error) });
    }
  }

  /** Gives a ledger the threshold that is now in force, if that is one for its scores. */
  retune(ledger: Ledger): void {
    const { uri, identity, rule } = ledger.facts;
    const options = this.services.workspace.optionsFor(uri);
    const checker = this.services.engine.lastCheckerFor(options);
    const judge = checker?.judgeFor(options);
    const now = JSON.stringify([checker?.identity, options.trustLabels]);
    if (judge && now === (identity ?? now)) {
      ledger.note({ identity: now, rule: judge.rule, calibration: judge.calibration });
    } else if (options.threshold !== undefined && options.detector === rule?.detector) {
      ledger.note({ rule: { ...rule, threshold: options.threshold, calibration: 'manual' } });
    }
  }

  retuneAll(): void {
    for (const ledger of this.ledgers) {
      try {
        if (ledger.facts.rule) this.retune(ledger);
      } catch (error) {
        if (!(error instanceof Problem)) throw error; // A faulty configuration is the next scan's to report.
      }
    }
    this.touch(this.ledgers);
  }

  /** Brings the entries' reviews up to date with the files of verdicts. Gives how many verdicts have lapsed. */
  review(ledgers: readonly Ledger[]): number {
    return ledgers.reduce((lapsed, ledger) => lapsed + this.reviewOne(ledger), 0);
  }

  entryWith(id: string): Entry | undefined {
    const [name, index, key] = id.split(':');
    const entries = this.ledgers.find((ledger) => ledger.name === name)?.entries;
    const entry = entries?.[Number(index)];
    return key === undefined || entry?.key === key ? entry : entries?.find((other) => other.key === key);
  }

  async recordAt(uri: string): Promise<Subject | null> {
    await this.loaded;
    const entry = this.entryWith(URI.parse(uri).query);
    return (entry && subjectIn(entry)) ?? null;
  }

  locate(id: string): Location | null {
    const entry = this.entryWith(id);
    return entry ? locationOf(entry, itemAt(Ledger.itemsOf([entry]), 0), isOutdated(entry.ledger)) : null;
  }

  private reviewOne(ledger: Ledger): number {
    const { verdicts } = this.services;
    const file = URI.parse(ledger.facts.uri).fsPath;
    let state = this.reviewed.get(ledger);
    if (state?.records !== verdicts.recordsFor(file)) {
      this.reviewed.set(
        ledger,
        (state = { records: verdicts.recordsFor(file), reviews: verdicts.reviewsIn(file), entries: 0 }),
      );
      this.revision++;
    }
    for (const entry of ledger.entries.slice(state.entries)) {
      entry.review = state.reviews.of(entry);
      entry.lapsed = undefined;
    }
    state.entries = ledger.entries.length;
    if (state.lapsed === undefined && ledger.facts.ending === 'whole') {
      const lapsed = state.reviews.lapsed();
      for (const entry of lapsed.size > 0 ? ledger.entries : []) {
        const record = lapsed.get(placeKey(entry));
        entry.lapsed = record && reviewFrom([record]);
      }
      state.lapsed = lapsed.size;
    }
    return state.lapsed ?? 0;
  }

  private async load(): Promise<void> {
    const ledgers: Ledger[] = [];
    for (const name of await readdir(this.folder).catch(() => [])) {
      const ledger = await Ledger.load(join(this.folder, name), this.services.observer).catch(() => undefined);
      if (ledger) ledgers.push(ledger);
    }
    for (const ledger of ledgers.sort((a, b) => a.facts.uri.localeCompare(b.facts.uri))) {
      if (!ledger.facts.ending) endEarly(ledger, 'the scan was interrupted before the rest of the file');
      this.byUri.set(ledger.facts.uri, ledger);
    }
    this.touch(ledgers);
    this.publish();
  }
}

export function endEarly(ledger: Ledger, reason: string, passages?: number): void {
  ledger.append([{ reason, passages }]);
  ledger.note({ ending: 'partial' });
}

export function subjectIn(entry: Entry): Subject | undefined {
  const { subject } = itemAt(Ledger.itemsOf([entry]), 0);
  return subject && { ...subject, uri: entry.ledger.facts.uri };
}

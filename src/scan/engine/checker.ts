import { createHash } from 'node:crypto';
import { allowing } from '../../checks/detectors/allowed-words';
import type { LanguageCheck } from '../../checks/detectors/language';
import { andThen, type Attempt, type Failure, itemAt, Problem, stopAmong } from '../../core/failure';
import type { Observer } from '../../core/observer';
import { DEFAULT_VICTIM, type Options } from '../../core/options';
import { keyOf, type Query } from '../../core/query';
import { BATCH_CHARACTERS } from '../../core/scoring/batches';
import type { Detector, Evidence, WindowCache } from '../../core/scoring/detector';
import type { Discriminator, Model, Suggester, Victim } from '../../core/scoring/models';
import type { Placement } from '../../models/devices/devices';
import { type Recalled, type ResultCache, throughCache } from '../../store/result-cache';
import { Judge } from './judge';

/** What a detector works with. It has only what it needs. */
export interface Models {
  readonly victim?: Victim;
  readonly discriminator?: Discriminator;
  readonly languageModel?: Model;
  readonly filler?: Model;
  readonly suggester?: Suggester;
  readonly placement?: Placement;
  readonly languages?: readonly string[];
  readonly checkLanguage?: LanguageCheck;
}

/** A text of more characters takes seconds. */
const LONG_TEXT = 4 * BATCH_CHARACTERS;

/** Each label that matches no class has one, and a wrong field may have a label for each row. */
const MOST_WARNINGS = 10;

/** The victim will answer no more. What it did answer of the batch is cached, and is here for a caller that can show it. */
export class VictimStopped extends Problem {
  constructor(
    message: string,
    readonly results: Recalled<Evidence>[],
  ) {
    super(message);
  }
}

/** A detector with its models, behind the cache. */
export class Checker {
  /** Everything but the query that affects the evidence. */
  readonly identity: string;
  private readonly withAllowed: (query: Query) => Query;
  private readonly warnings = new Set<string>();

  constructor(
    readonly detector: Detector,
    readonly models: Models,
    private readonly cache: ResultCache,
    private readonly observer: Observer,
    readonly allowWords: readonly string[] = [],
    /** If set, no model is asked, and a text that the cache lacks fails for this reason. */
    private readonly unaskedBecause?: string,
  ) {
    this.withAllowed = allowing(allowWords);
    const { victim, discriminator, languages, placement } = models;
    const parts = [
      victim?.name,
      discriminator?.name,
      languages,
      placement?.device,
      placement?.precision,
      placement?.othersPrecision,
    ];
    this.identity = JSON.stringify([detector.name, detector.settings, ...parts, ...(detector.isFast ? ['early'] : [])]);
  }

  /** What decides the evidence besides the models, in words that quote none of the user's. */
  get settings(): string {
    const words = [...new Set(this.allowWords.map((word) => word.toLowerCase()))].sort();
    const digest = createHash('sha256').update(words.join('\n')).digest('hex').slice(0, 8);
    const allowed = words.length > 0 && `allowed words ${digest}`;
    return [this.detector.settings, allowed, this.detector.isFast && 'fast'].filter(Boolean).join(', ');
  }

  get isDemonstration(): boolean {
    return this.models.victim?.name.startsWith(`${DEFAULT_VICTIM}@`) ?? false;
  }

  get asksModels(): boolean {
    return this.unaskedBecause === undefined && Object.values(this.models).some(Boolean);
  }

  /** The same checker, which gives only what the cache holds. */
  fromCacheOnly(reason: string): Checker {
    return new Checker(
      this.detector,
      this.models,
      this.cache.recent ?? this.cache,
      this.observer,
      this.allowWords,
      reason,
    );
  }

  /** By `keyOf`. It asks no model. */
  recall(queries: readonly Query[]): Map<string, Attempt<Evidence>> {
    const keys = queries.map(this.withAllowed).map(keyOf);
    const cached = this.cache.recall(this.identity, keys);
    const known = new Map<string, Attempt<Evidence>>();
    for (const [index, query] of queries.entries()) {
      const result = cached.get(itemAt(keys, index)) ?? this.refusalOf(query);
      if (result) known.set(keyOf(query), result);
    }
    return known;
  }

  /** The rows that the cache has evidence for. */
  settled<Row extends Query>(rows: readonly Row[]): Map<Row, Recalled<Evidence>> {
    const keys = rows.map((row) => keyOf(this.withAllowed(row)));
    const known = this.cache.recall(this.identity, keys);
    const settled = new Map<Row, Recalled<Evidence>>();
    for (const [index, row] of rows.entries()) {
      const result = known.get(itemAt(keys, index));
      if (result) settled.set(row, { result, cached: true });
    }
    return settled;
  }

  async examine(rows: readonly Query[], signal: AbortSignal): Promise<Recalled<Evidence>[]> {
    const windowCache = rows.some(({ text }) => text.length > LONG_TEXT) ? this.windowCache : undefined;
    const queries = rows.map(({ text, pair, source, isMarkup }) => this.withAllowed({ text, pair, source, isMarkup }));
    const results = await throughCache(this.cache, this.identity, queries, (unknown) =>
      this.compute(unknown, signal, windowCache),
    );
    const stop = stopAmong(results.map(({ result }) => result));
    if (stop !== undefined) throw new VictimStopped(stop, results);
    return results;
  }

  private compute(
    queries: readonly Query[],
    signal: AbortSignal,
    windowCache?: WindowCache,
  ): Promise<Attempt<Evidence>[]> {
    const { unaskedBecause: reason } = this;
    return andThen(
      queries.map((query) => this.refusalOf(query) ?? query),
      async (readable) =>
        reason === undefined ? this.detector.examine(readable, signal, windowCache) : readable.map(() => ({ reason })),
    );
  }

  /** Why no model is asked about it. */
  private refusalOf({ text, isMarkup }: Query): Failure | undefined {
    return isMarkup ? { reason: 'it is no prose', isMarkup } : this.models.checkLanguage?.(text);
  }

  /** Takes in evidence that was computed elsewhere. What was computed here stays, as it is fuller. */
  adopt(imported: readonly (readonly [Query, Evidence])[]): void {
    const byKey = new Map(imported.map(([query, evidence]) => [keyOf(this.withAllowed(query)), evidence]));
    for (const [key, known] of this.cache.recall(this.identity, [...byKey.keys()])) {
      if (!known.isImported) byKey.delete(key);
    }
    this.cache.store(this.identity, byKey);
  }

  /** Past the cache. */
  examineAfresh(queries: readonly Query[], signal: AbortSignal): Promise<Attempt<Evidence>[]> {
    return this.detector.examine(queries.map(this.withAllowed), signal);
  }

  private readonly windowCache: WindowCache = async (windows, compute) =>
    (await throughCache(this.cache, `observations of ${this.identity}`, windows, compute)).map(({ result }) => result);

  judgeFor(options: Options): Judge {
    return new Judge(this.detector, this.models, options, (message) => {
      if (this.warnings.has(message) || this.warnings.size === MOST_WARNINGS) return;
      this.observer.notice({ kind: 'warning', message });
      this.warnings.add(message);
    });
  }
}

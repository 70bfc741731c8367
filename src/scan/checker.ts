import type { Detector, Evidence } from '../core/detector';
import { andThen, type Attempt } from '../core/failure';
import type { Discriminator, Victim } from '../core/models';
import type { Observer } from '../core/observer';
import type { Options } from '../core/options';
import type { LanguageCheck } from '../detectors/language';
import type { Placement } from '../inference/devices';
import { type Recalled, type ResultCache, throughCache } from '../store/result-cache';
import { Judge } from './judge';

/** What a detector works with. It has only what it needs. */
export interface Models {
  readonly victim?: Victim;
  readonly discriminator?: Discriminator;
  readonly placement?: Placement;
  readonly checkLanguage?: LanguageCheck;
}

/** A detector with its models, behind the cache. */
export class Checker {
  /** Everything but the text that affects the evidence. */
  readonly identity: string;
  private readonly warnings = new Set<string>();

  constructor(
    readonly detector: Detector,
    readonly models: Models,
    private readonly cache: ResultCache,
    private readonly observer: Observer,
  ) {
    const { victim, discriminator, placement } = models;
    const parts = [
      victim?.name,
      discriminator?.name,
      discriminator?.languages,
      placement?.device,
      placement?.precision,
    ];
    this.identity = JSON.stringify([detector.name, detector.settings, ...parts]);
  }

  /** Asks no model. */
  recall(texts: readonly string[]): Map<string, Attempt<Evidence>> {
    const refusals = texts.flatMap((text) => {
      const failure = this.models.checkLanguage?.(text);
      return failure ? [[text, failure] as const] : [];
    });
    return new Map<string, Attempt<Evidence>>([...this.cache.recall(this.identity, texts), ...refusals]);
  }

  async examine(texts: readonly string[], signal: AbortSignal): Promise<Recalled<Evidence>[]> {
    await this.models.victim?.ensureAvailable(signal);
    return throughCache(this.cache, this.identity, texts, (unknown) =>
      andThen(
        unknown.map((text) => this.models.checkLanguage?.(text) ?? { text }),
        (readable) =>
          this.detector.examine(
            readable.map(({ text }) => text),
            signal,
          ),
      ),
    );
  }

  judgeFor(options: Options): Judge {
    return new Judge(this.detector, this.models, options, (message) => {
      if (!this.warnings.has(message)) this.observer.notice({ kind: 'warning', message });
      this.warnings.add(message);
    });
  }
}

import type { Detector, Evidence } from '../core/detector';
import { type Attempt, isFailure, itemAt } from '../core/failure';
import type { Rule } from '../core/finding';
import type { Discriminator, Victim } from '../core/models';
import type { Options } from '../core/options';
import type { Placement } from '../inference/devices';
import type { ResultCache } from '../store/result-cache';

export interface Examined {
  readonly evidence: Attempt<Evidence>;
  readonly cached: boolean;
}

/** A detector with its models, behind the cache. */
export class Checker {
  /** Everything but the text that affects the evidence. */
  readonly identity: string;

  constructor(
    readonly detector: Detector,
    readonly victim: Victim,
    readonly discriminator: Discriminator,
    readonly placement: Placement,
    private readonly cache: ResultCache,
  ) {
    this.identity = `${detector.identity} ${placement.device} ${placement.precision}`;
  }

  /** Asks no model. */
  recall(texts: readonly string[]): Map<string, Evidence> {
    return this.cache.recall(this.identity, texts);
  }

  /** Equal texts cost one inference. A failure is never cached. */
  async examine(texts: readonly string[], signal: AbortSignal): Promise<Examined[]> {
    await this.victim.ensureAvailable(signal);
    const distinct = [...new Set(texts)];
    const known = this.recall(distinct);
    const unknown = distinct.filter((text) => !known.has(text));
    const results = unknown.length > 0 ? await this.detector.examine(unknown, signal) : [];

    const fresh = new Map<string, Evidence>();
    for (const [index, result] of results.entries()) if (!isFailure(result)) fresh.set(itemAt(unknown, index), result);
    this.cache.store(this.identity, fresh);
    return texts.map((text) => ({
      evidence: known.get(text) ?? itemAt(results, unknown.indexOf(text)),
      cached: known.has(text),
    }));
  }

  ruleFor({ threshold }: Options): Rule {
    return { detector: this.detector.name, threshold: threshold ?? this.detector.defaultThreshold };
  }
}

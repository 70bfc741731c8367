import { embedWhole } from '../../checks/embed-whole';
import { type Attempt, mapSuccess } from '../../core/failure';
import type { Query } from '../../core/query';
import type { Embedder } from '../../models/local-models';
import { type ResultCache, throughCache } from '../../store/result-cache';

/** A sentence encoder behind the cache. A vector is kept as 8 bits a number, which is all that its direction needs. */
export class Embeddings {
  constructor(
    readonly embedder: Embedder,
    private readonly cache: ResultCache,
    /** All else that its vectors depend on. */
    private readonly manner: string,
  ) {}

  /** @param unaskedBecause if set, the encoder does not run, and a text that the cache lacks fails for this reason. */
  async of(queries: readonly Query[], signal: AbortSignal, unaskedBecause?: string): Promise<Attempt<Int8Array>[]> {
    const cache = unaskedBecause === undefined ? this.cache : (this.cache.recent ?? this.cache);
    const plain = queries.map(({ text, pair }) => ({ text, pair }));
    const results = await throughCache(
      cache,
      `embeddings of ${this.embedder.name} as ${this.manner}`,
      plain,
      async (unknown) =>
        unaskedBecause === undefined
          ? (await embedWhole(unknown, this.embedder, signal)).map((attempt) => mapSuccess(attempt, packed))
          : unknown.map(() => ({ reason: unaskedBecause })),
    );
    return results.map(({ result }) =>
      mapSuccess(result, ({ base64 }) => new Int8Array(Buffer.from(base64, 'base64'))),
    );
  }
}

function packed(vector: Float32Array): { base64: string } {
  let peak = 0;
  for (const value of vector) peak = Math.max(peak, Math.abs(value));
  const bytes = new Int8Array(vector.map((value) => Math.round((127 * value) / (peak || 1))));
  return { base64: Buffer.from(bytes.buffer).toString('base64') };
}

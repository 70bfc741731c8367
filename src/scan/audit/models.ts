/** The models that the dataset rules are given. */
import type { CorpusModels } from '../../checks/dataset/features/corpus';
import { type Attempt, type Failure, isFailure, Problem } from '../../core/failure';
import { EMBEDDERS, type Options } from '../../core/options';
import type { Query } from '../../core/query';
import type { Embeddings } from '../engine/embeddings';
import type { Engine } from '../engine/engine';
import { inBatches, type Pace } from '../pace';

/**
 * @param embedder gives the encoder's reference, once the rows are read.
 * @param unembedded gets the texts that could not be embedded.
 * @param unaskedBecause if set, the encoder does not run, and what the cache lacks fails for this reason.
 */
export function modelsFor(
  options: Options,
  embedder: () => Promise<string>,
  engine: Engine,
  pace: Pace,
  unembedded: Map<string, Failure>,
  unaskedBecause: string | undefined,
): CorpusModels {
  let opening: Promise<Embeddings> | undefined;
  // Several rules ask for the same texts, which are embedded and held only once.
  const vectors = new Map<string, Int8Array | undefined>();
  const keyOf = ({ text, pair }: Query): string => (pair ? JSON.stringify([text, pair]) : text);
  return {
    dictionary: () => engine.openWordNet(),
    encoderLanguages: async () => ((await embedder()) === EMBEDDERS.english ? ['en'] : undefined),
    async embed(queries) {
      const unknown: Query[] = [];
      for (const query of queries) {
        if (!vectors.has(keyOf(query))) unknown.push(query);
        vectors.set(keyOf(query), vectors.get(keyOf(query)));
      }
      if (unknown.length > 0) {
        const reference = await embedder();
        if (unaskedBecause !== undefined && (await engine.library.missingFor(reference))) {
          throw new Problem(unaskedBecause);
        }
        const embeddings = await (opening ??= engine.openEmbeddings({ ...options, embedder: reference }));
        const work = (batch: readonly Query[]): Promise<Attempt<Int8Array>[]> =>
          embeddings.of(batch, pace.signal, unaskedBecause);
        for await (const [query, vector] of inBatches(unknown, work, pace, true)) {
          if (isFailure(vector)) unembedded.set(query.source ?? query.text, vector);
          else vectors.set(keyOf(query), vector);
        }
      }
      return queries.map((query) => vectors.get(keyOf(query)));
    },
  };
}

import { hash } from 'node:crypto';
import { intersection } from 'd3-array';
import type { Corpus } from '../../checks/dataset/features/corpus';
import type { LabelModel } from '../../checks/dataset/features/label-model';
import { directionOf } from '../../checks/dataset/features/vector-model';
import { itemAt, mapSuccess, Problem } from '../../core/failure';
import type { Query } from '../../core/query';
import type { Victim } from '../../core/scoring/models';
import { type Prediction, predictionOf, softmax } from '../../core/scoring/prediction';
import { logitsOf } from '../../models/fitted/stand-in';
import { hashOfSource } from '../../numerics/text-hash';
import type { ResultCache } from '../../store/result-cache';
import { Embeddings } from './embeddings';

/** What is kept of an audit's classifier. */
interface Stored {
  readonly name: string;
  readonly classes: readonly string[];
  /** By fold, in base64. */
  readonly weights: readonly string[];
  /** The least hashes of its rows, by which nearly the same rows are known again. */
  readonly sketch: readonly number[];
}

const IDENTITY = 'stand-ins of audits';
const SKETCH = 256;
/** By so many of its least hashes, the next delivery finds the stand-in of the last, under any name. */
const CLUES = 4;
/** A stand-in goes on serving while this share of the rows is the same, or mending one row would void the results of all. */
const SAME_ROWS = 0.9;

/** The classifiers that audits have fitted on their datasets' labels, to serve as victims. */
export class AuditStandIns {
  private readonly held = new Map<string, Stored>();

  constructor(private readonly cache: ResultCache) {}

  /**
   * Gives the name of the stand-in that is to serve.
   * @param place what tells this dataset from others.
   */
  async keep(model: LabelModel, corpus: Corpus, embedder: string, place: string): Promise<string> {
    const hashes = Uint32Array.from(model.opinions, ({ row }) =>
      hashOfSource({ text: `${row.label ?? ''} ${row.text}` }),
    );
    const sketch = [...new Set(hashes.sort().subarray(0, SKETCH))];
    const keys = [hash('sha256', hashes), place, ...sketch.slice(0, CLUES)].map((own) =>
      JSON.stringify([own, embedder, model.classes.toSorted()]),
    );
    const known = this.cache.recall<Stored>(IDENTITY, keys);
    const isNear = ({ sketch: other }: Stored): boolean =>
      intersection(sketch, other).size >= SAME_ROWS * Math.max(sketch.length, other.length);
    let stored = keys.flatMap((key) => known.get(key) ?? []).find(isNear);
    if (!stored) {
      const weights = (await model.standInWeights(corpus)).map(({ buffer }) => Buffer.from(buffer).toString('base64'));
      const digest = hash('sha256', JSON.stringify([model.classes, weights]));
      stored = { name: `stand-in@${digest.slice(0, 12)}`, classes: model.classes, weights, sketch };
    }
    const unknown = keys.filter((key) => known.get(key)?.name !== stored.name);
    if (unknown.length > 0) this.cache.store(IDENTITY, new Map([...unknown, stored.name].map((key) => [key, stored])));
    this.held.set(stored.name, stored);
    return stored.name;
  }

  victimNamed(name: string, embeddings: Embeddings, onQueries: (count: number) => void): Victim {
    const stored = this.held.get(name) ?? this.cache.recall<Stored>(IDENTITY, [name]).get(name);
    if (!stored) throw new Problem("The audit's stand-in is no longer in the result cache. Audit the file again.");
    const folds = stored.weights.map((text) => new Float32Array(new Uint8Array(Buffer.from(text, 'base64')).buffer));
    const classify = (query: Query, embedding: Int8Array): Prediction => {
      const logits = logitsOf(
        itemAt(folds, hashOfSource(query) % folds.length),
        Float32Array.from(directionOf(embedding)),
      );
      return predictionOf(softmax(logits).map((probability, index) => [itemAt(stored.classes, index), probability]));
    };
    return {
      ...embeddings.embedder.facts,
      name,
      isStandIn: true,
      async predict(queries, signal) {
        onQueries(queries.length);
        return (await embeddings.of(queries, signal)).map((attempt, index) =>
          mapSuccess(attempt, (embedding) => classify(itemAt(queries, index), embedding)),
        );
      },
    };
  }
}

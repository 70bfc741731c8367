import { itemAt } from '../core/failure';
import { BYTES_PER_DEVIATION, type Standardisation } from '../models/fitted/head';

export interface Example {
  /** Standardised, and a byte each, so that half a million examples take about a gigabyte. */
  readonly features: Int8Array;
  readonly isReplaced: boolean;
}

export interface RawExample {
  readonly features: Float32Array;
  readonly isReplaced: boolean;
}

/** The first so many examples decide the standardisation. They come in random order. */
const SURVEYED = 10_000;

/** Standardises examples as they come, so that they are never all held in floating point. */
export async function collectExamples(
  batches: AsyncIterable<readonly RawExample[]>,
): Promise<{ examples: Example[]; standardisation: Standardisation }> {
  const examples: Example[] = [];
  const waiting: RawExample[] = [];
  let standardisation: Standardisation | undefined;
  const flush = (): Standardisation => {
    standardisation ??= survey(waiting.map(({ features }) => features));
    for (const { features, isReplaced } of waiting.splice(0)) {
      examples.push({ features: inBytes(features, standardisation), isReplaced });
    }
    return standardisation;
  };
  for await (const batch of batches) {
    waiting.push(...batch);
    if (standardisation || waiting.length >= SURVEYED) flush();
  }
  return { standardisation: flush(), examples };
}

function survey(rows: readonly Float32Array[]): Standardisation {
  const averaged = (valueOf: (row: Float32Array, column: number) => number): Float32Array =>
    new Float32Array(rows[0]?.length ?? 0).map(
      (_, column) => rows.reduce((sum, row) => sum + valueOf(row, column), 0) / rows.length,
    );
  const mean = averaged(itemAt);
  const variance = averaged((row, column) => (itemAt(row, column) - itemAt(mean, column)) ** 2);
  return { mean, scale: variance.map((value) => 1 / Math.sqrt(value + 1e-8)) };
}

function inBytes(features: Float32Array, { mean, scale }: Standardisation): Int8Array {
  const bytes = new Int8Array(features.length);
  for (let index = 0; index < bytes.length; index++) {
    const deviations = ((features[index] ?? 0) - (mean[index] ?? 0)) * (scale[index] ?? 0);
    bytes[index] = Math.max(-127, Math.min(127, Math.round(deviations * BYTES_PER_DEVIATION)));
  }
  return bytes;
}

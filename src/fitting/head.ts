import { itemAt } from '../core/failure';
import { batchesOf } from '../core/scoring/batches';
import type { Random } from '../core/statistics/random';
import { type HeadParameters, PARAMETERS } from '../models/fitted/head';
import type { TrainingBatch } from '../models/requests';
import type { Example } from './examples';
import { train } from './training';

const UNITS = 384;
const EPOCHS = 3;
const BATCH = 512;
const PEAK_RATE = 2e-3;
const WARM_UP_STEPS = 30;
const DECAY = 0.05;
const DROPOUT = 0.2;

type Gradients = (parameters: HeadParameters, batch: TrainingBatch) => Promise<HeadParameters>;

/** The rate rises for a few steps, and then falls in a straight line to nothing. */
export async function trainHead(
  examples: readonly Example[],
  gradientsOf: Gradients,
  random: Random,
  onProgress: (fraction: number) => void,
): Promise<HeadParameters> {
  const width = itemAt(examples, 0).features.length;
  const parameters = initialParameters(width, random);
  const epochs = Array.from({ length: EPOCHS }, () => [...batchesOf(random.shuffled(examples), () => 1, BATCH)]);
  const batches = epochs.flat();
  const dropOut = dropout(BATCH * width, random);
  await train({
    steps: batches.length,
    rateAt: (step) => PEAK_RATE * Math.min((step + 1) / WARM_UP_STEPS, 1 - step / batches.length),
    weightDecay: DECAY,
    async differentiate(step) {
      const batch = itemAt(batches, step);
      const features = new Int8Array(batch.length * width);
      for (const [row, example] of batch.entries()) features.set(example.features, row * width);
      dropOut(features);
      const labels = Float32Array.from(batch, ({ isReplaced }) => Number(isReplaced));
      const gradients = await gradientsOf(parameters, { features, labels });
      return PARAMETERS.map((name) => ({ values: parameters[name], gradient: gradients[name] }));
    },
    afterStep: (done) => onProgress(done / batches.length),
  });
  // From now on no feature is dropped, so each must count for less.
  return { ...parameters, hiddenWeight: parameters.hiddenWeight.map((weight) => weight * (1 - DROPOUT)) };
}

function initialParameters(width: number, random: Random): HeadParameters {
  const matrix = (outputs: number, inputs: number): Float32Array =>
    new Float32Array(outputs * inputs).map(() => (2 * random.fraction() - 1) / Math.sqrt(inputs));
  return {
    hiddenWeight: matrix(UNITS, width),
    hiddenBias: new Float32Array(UNITS),
    outputWeight: matrix(1, UNITS),
    outputBias: new Float32Array(1),
  };
}

/** Drawing a million random numbers a step would take longer than the step, so each one takes a stretch of one long mask. */
function dropout(length: number, random: Random): (features: Int8Array) => void {
  const mask = new Int8Array(2 * length).map(() => Number(random.fraction() >= DROPOUT));
  return (features) => {
    const offset = random.below(length);
    for (let index = 0; index < features.length; index++) {
      features[index] = (features[index] ?? 0) * (mask[offset + index] ?? 0);
    }
  };
}

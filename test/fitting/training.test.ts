import assert from 'node:assert/strict';
import { Random } from '../../src/core/statistics/random';
import { drawCorpus } from '../../src/fitting/corpus';
import { collectExamples } from '../../src/fitting/examples';
import { trainHead } from '../../src/fitting/head';
import { HeadGradients } from '../../src/models/process/runners/head-gradients';
import { BYTES_PER_DEVIATION, PARAMETERS } from '../../src/models/fitted/head';
import { assertClose } from '../support/assertions';

/** The head in plain arithmetic, with the normal distribution function by Simpson's rule. */
function logOddsOf({ hiddenWeight, hiddenBias, outputWeight, outputBias }, bytes): number {
  const bell = (x: number) => Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);
  const step = (from: number, width: number) =>
    ((bell(from) + 4 * bell(from + width / 2) + bell(from + width)) * width) / 6;
  const gelu = (x: number) =>
    x * Array.from({ length: 20 }).reduce((area, _, index) => area + step((index * x) / 20, x / 20), 0.5);
  const sumOf = (unit: number) =>
    [...bytes].reduce(
      (sum, byte, index) => sum + (byte / BYTES_PER_DEVIATION) * hiddenWeight[unit * bytes.length + index],
      hiddenBias[unit],
    );
  return [...outputWeight].reduce((sum, weight, unit) => sum + weight * gelu(sumOf(unit)), outputBias[0]);
}

describe('training a head', () => {
  const random = new Random(0);
  const noise = (length: number) => new Float32Array(length).map(() => 2 * random.fraction() - 1);
  const gradients = new HeadGradients();

  it('follows the gradients that finite differences give', async () => {
    const parameters = { hiddenWeight: noise(6), hiddenBias: noise(2), outputWeight: noise(2), outputBias: noise(1) };
    const batch = { features: Int8Array.of(20, -35, 9, -12, 4, 40), labels: Float32Array.of(1, 0) };
    const loss = (changed) =>
      [-1, 1].reduce(
        (sum, sign, row) =>
          sum + Math.log1p(Math.exp(sign * logOddsOf(changed, batch.features.slice(3 * row, 3 * row + 3)))),
        0,
      );
    const actual = await gradients.of(parameters, batch, 1);
    for (const name of PARAMETERS) {
      const nudged = (index: number, by: number) =>
        loss({ ...parameters, [name]: [...parameters[name]].with(index, parameters[name][index]! + by) });
      assertClose(
        [...actual[name]],
        Array.from(parameters[name], (_, index) => (nudged(index, 1e-4) - nudged(index, -1e-4)) / 2e-4),
      );
    }
  });

  it('learns a rule that no straight line follows, from features of any scale', async () => {
    const raw = Array.from({ length: 30_000 }, () => noise(2)).map(([a, b]) => ({
      features: Float32Array.of(500 + 90 * a, b / 1000),
      isReplaced: a * b > 0,
    }));
    const { examples } = await collectExamples([raw.slice(0, 12_000), raw.slice(12_000)]);
    const head = await trainHead(
      examples.slice(200),
      (current, batch) => gradients.of(current, batch, 1),
      random,
      () => undefined,
    );
    const right = examples
      .slice(0, 200)
      .filter(({ features, isReplaced }) => logOddsOf(head, features) > 0 === isReplaced);
    assert.ok(right.length > 180, `${right.length}`);
  });

  it('draws an equal share from each file, and tests on none of what it trains on', () => {
    const file = (word: string, length: number) =>
      Array.from({ length }, (_, index) => `The ${word} is number ${index} here.`);
    const { training, heldOut } = drawCorpus([file('cat', 9000), file('dog', 400), file('dog', 400)], 5000, random);
    assertClose(
      ['cat', 'dog'].map((word) => training.filter((text) => text.includes(word)).length),
      [500, 500],
      2,
    );
    assert.ok(heldOut.length > 100 && !heldOut.some((text) => training.includes(text)));
  });
});

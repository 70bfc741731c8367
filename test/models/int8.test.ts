import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Random } from '../../src/core/statistics/random';
import { quantised } from '../../src/models/graph/int8';
import { InferenceProcess } from '../../src/models/inference-process';
import { assertClose } from '../support/assertions';
import { NEVER, recorder } from '../support/fakes';
import { ROOT, tinyModel } from '../support/files';

describe('int8', () => {
  const inference = new InferenceProcess(join(ROOT, 'dist/inference.js'), recorder());
  after(() => inference.stop());
  const random = new Random(0);
  const words = 'the film was a joy dull tired plot that cast can not save'.split(' ');
  const texts = Array.from({ length: 30 }, (_, index) =>
    Array.from({ length: 2 + (index % 12) }, () => random.pick(words)).join(' '),
  );

  const numbersOf = async (name: string, precision: string, some: string[], threads?: number) => {
    const model = { name, device: 'cpu', precision, threads, folder: tinyModel(name), isImmutable: true };
    return !name.startsWith('electra')
      ? (
          await inference.call(
            NEVER,
            'predict',
            model,
            some.map((text) => [text]),
          )
        ).map(({ probabilities }) => Object.values(probabilities))
      : (await inference.call(NEVER, 'score', model, some)).map((tokens) => tokens.map(({ logOdds }) => logOdds));
  };

  for (const name of [
    'bert-classifier',
    'roberta-classifier',
    'electra-safetensors',
    'modernbert-classifier',
    'deberta-v3',
  ]) {
    it(`is near float32, and the same in any batch and on any threads, for ${name}`, async () => {
      const together = (await numbersOf(name, 'int8', texts)).flat();
      const exact = (await numbersOf(name, 'float32', texts)).flat();
      const gaps = together.map((value, index) => Math.abs(value - exact[index]));
      const [mean, range] = [gaps.reduce((a, b) => a + b) / gaps.length, Math.max(...exact) - Math.min(...exact)];
      assert.ok(mean > 1e-6 && mean < range / 30, `${mean} of ${range}`);
      const alone = [];
      for (const text of texts) alone.push(...(await numbersOf(name, 'int8', [text], 1)).flat());
      assertClose(alone, together, 1e-6);
    });
  }

  it('has no weight with which two products could overflow 16 bits', () => {
    const values = Float32Array.from({ length: 64 * 96 }, (_, index) => Math.tan(index));
    const largest = Math.max(...quantised({ values, outputs: 64 }).columns.map(Math.abs));
    assert.ok(largest > 32 && 2 * 255 * largest < 2 ** 15);
  });
});

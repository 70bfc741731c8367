import assert from 'node:assert/strict';
import tiny from '../fixtures/models/expected.json';
import { assertClose, assertMatchesReference } from '../support/assertions';
import { scan, TINY } from '../support/cli';
import { reference, tinyModel, toJsonl } from '../support/files';
import { softwareAdapter } from '../support/tools';

describe('WebGPU, on a software adapter', () => {
  let env;
  before(function () {
    if (!(env = softwareAdapter())) this.skip();
  });

  const cases = {
    'a tiny ELECTRA': [TINY, reference('electra')],
    'published models': [
      ['--detector', 'rtd-guard', '--discriminator', 'distilbert/distilbert-base-uncased'],
      reference('distilbert').filter((_, row) => [2, 26].includes(row)),
    ],
  };
  for (const [title, [models, expected]] of Object.entries(cases)) {
    it(`gives the CPU's results for ${title}`, async () => {
      const { passages, summary, stderr } = await scan(['-', ...models, '--device', 'webgpu'], {
        input: toJsonl(expected),
        env,
      });
      assert.equal(summary?.device, 'webgpu', stderr);
      assertMatchesReference(passages, expected);
    });
  }

  for (const name of ['modernbert-mean', 'deberta-v2', 'deberta-v3']) {
    it(`gives PyTorch's answers for ${name}`, async () => {
      const { passages, summary, stderr } = await scan(
        ['-', '--field', 'text', '--detector', 'confidence', '--victim', tinyModel(name), '--device', 'webgpu'],
        { input: toJsonl(tiny.texts.map((text) => ({ text }))), env },
      );
      assert.equal(summary?.device, 'webgpu', stderr);
      assertClose(
        passages.flatMap(({ before }) => Object.values(before.probabilities)),
        tiny.models[name].flat(),
        1e-4,
      );
    });
  }
});

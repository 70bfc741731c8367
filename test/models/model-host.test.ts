import assert from 'node:assert/strict';
import { join } from 'node:path';
import { InferenceProcess } from '../../src/models/inference-process';
import expected from '../fixtures/models/expected.json';
import references from '../fixtures/reference/detectors.json';
import { assertClose } from '../support/assertions';
import { NEVER, recorder } from '../support/fakes';
import { alteredModel, ROOT, tinyModel, withKeys } from '../support/files';

describe('the inference process', () => {
  const inference = new InferenceProcess(join(ROOT, 'dist/inference.js'), recorder());
  const call = (operation, folder: string, ...args) =>
    inference.call(
      NEVER,
      operation,
      { name: 'tiny', device: 'cpu', precision: 'float32', folder, isImmutable: folder.startsWith(ROOT) },
      ...args,
    );
  after(() => inference.stop());

  describe('agrees with PyTorch, in a batch and alone, on', () => {
    for (const [name, answers] of Object.entries(expected.models)) {
      it(name, async () => {
        const isClassifier = typeof answers[0][0] === 'number';
        const ask = (texts: string[]) =>
          call(isClassifier ? 'predict' : 'score', tinyModel(name), isClassifier ? texts.map((text) => [text]) : texts);
        const together = await ask(expected.texts);
        for (const [index, text] of expected.texts.entries()) {
          for (const actual of [together[index], ...(await ask([text]))]) {
            if (isClassifier) {
              assertClose(Object.values(actual.probabilities).slice(0, answers[index].length), answers[index], 1e-5);
            } else assertTokens(text, actual, answers[index]);
          }
        }
      });
    }

    /** PyTorch counts code points, and lists pieces that share a character apart. */
    function assertTokens(text: string, tokens, pieces) {
      const offset = (codePoints: number) => [...text].slice(0, codePoints).join('').length;
      const within = tokens.map((token) =>
        pieces.filter(([start, end]) => offset(start) < token.end && offset(end) > token.start),
      );
      assert.equal(within.flat().length, pieces.length);
      assert.deepEqual(
        tokens.map(({ start, end }) => [start, end]),
        within.map((own) => [offset(own[0][0]), offset(own.at(-1)[1])]),
      );
      assertClose(
        tokens.map(({ logOdds }) => logOdds),
        within.map((own) => Math.max(...own.map(([, , logOdds]) => logOdds))),
      );
    }
  });

  it("agrees with PyTorch on GPT-2's surprise, and says when a text is too long for it", async () => {
    const answers = await call('surprise', tinyModel('gpt2'), [...expected.texts, 'z'.repeat(64)]);
    assertClose(
      answers.slice(0, -1).map(({ nats }) => nats),
      references.surprise,
      1e-5,
    );
    assert.ok(answers.at(-1).overflow > 1);
    await assert.rejects(call('surprise', tinyModel('bert-masked'), []), /no next-token head, only a masked-lm head/);
  });

  for (const [name, wanted] of Object.entries(references.internals)) {
    it(`agrees with PyTorch's autograd, and on the features: ${name}`, async () => {
      const query = { text: expected.pair[1], pair: { text: expected.pair[0], isFirst: true } };
      const [{ features }] = await call('features', tinyModel(name), [expected.pair]);
      assertClose([...features], wanted.features, 1e-5);
      const [pieces] = await call('saliencies', tinyModel(name), [query]);
      assertClose(
        pieces.map(({ saliency }) => saliency),
        wanted.saliencies,
        1e-4 * Math.max(...wanted.saliencies),
      );
      assert.deepEqual([pieces[0].start, pieces.at(-1).end], [0, query.text.length]);
      const weights = await call('certaintyGradients', tinyModel(name), [query, query]);
      assert.deepEqual(weights.map((weight) => weight.name).sort(), Object.keys(wanted.gradients).sort());
      assertClose(
        weights.flatMap(({ gradient }) => [1, 7, -2].map((index) => gradient.at(index) / 2)),
        weights.flatMap((weight) => wanted.gradients[weight.name]),
        1e-4 * Math.max(...Object.values(wanted.gradients).flat()),
      );
    });
  }

  for (const [name, answer] of Object.entries(expected.pairs)) {
    it(`agrees with PyTorch on a pair, beside a single text: ${name}`, async () => {
      const [, { probabilities }] = await call('predict', tinyModel(name), [['no'], expected.pair]);
      assertClose(Object.values(probabilities), answer, 1e-5);
    });
  }

  it('gives a one-output classifier a second class', async () => {
    const [{ probabilities }] = await call('predict', tinyModel('bert-one-output'), [['no']]);
    assertClose([probabilities.spam + probabilities['not spam']], [1]);
  });

  for (const [name, limit] of [
    ['bert-classifier', 64],
    ['roberta-classifier', 62],
    ['albert-onnx', 64],
  ] as const) {
    it(`never truncates for ${name}`, async () => {
      const [fits, overflows] = await call(
        'predict',
        tinyModel(name),
        [limit - 2, limit - 1].map((count) => [Array(count).fill('a').join(' ')]),
      );
      assert.ok(fits.label);
      assert.equal(overflows.overflow, (limit + 1) / limit);
    });
  }

  it('ignores a truncation that was saved with the tokenizer', async () => {
    const truncation = { max_length: 4, stride: 0, strategy: 'LongestFirst', direction: 'Right' };
    const [answer] = await call(
      'predict',
      alteredModel('bert-classifier', { 'tokenizer.json': withKeys({ truncation }) }),
      [[expected.texts[0]]],
    );
    assertClose(Object.values(answer.probabilities), expected.models['bert-classifier'][0]);
  });

  it('leaves a text unchecked when the weights give NaN', async () => {
    const folder = alteredModel('bert-classifier', {
      'model.safetensors': (bytes) => bytes.fill(0xff, bytes.length - 8),
    });
    assert.match((await call('predict', folder, [['no']]))[0].reason, /NaN/);
  });

  describe('names the cause when a model', () => {
    const config = (keys: object) => ({ 'config.json': withKeys(keys) });
    const cases = {
      'has another architecture and no export': [
        config({ model_type: 'mamba' }),
        /"mamba", is none of bert.*no ONNX export/,
      ],
      'has relative positions': [
        config({ position_embedding_type: 'relative_key' }),
        /"relative_key" position embeddings/,
      ],
      'has more layers than weights': [config({ num_hidden_layers: 3 }), /lacks the tensor bert\.encoder\.layer\.2/],
      'has weights of another shape': [
        config({ intermediate_size: 32 }),
        /shape \[24, 16\], but config.json calls for \[32, 16\]/,
      ],
      'labels tokens': [config({ architectures: ['BertForTokenClassification'] }), /does not classify whole texts/],
      'is a regression': [config({ problem_type: 'regression' }), /regression model/],
      'has a broken config': [{ 'config.json': () => '{' }, /config\.json cannot be read/],
      'has no weights': [{ 'model.safetensors': null }, /has no weights/],
      'has no vocabulary': [{ 'tokenizer.json': null, 'vocab.txt': null }, /no tokenizer\.json, vocab\.txt/],
      'has a broken tokenizer': [{ 'tokenizer.json': () => '{}' }, /tokenizer is damaged/],
      'was cut short': [
        { 'model.safetensors': (bytes) => bytes.subarray(0, -10) },
        /model\.safetensors cannot be read: the file is cut short/,
      ],
      'was cloned without Git LFS': [
        { 'model.safetensors': () => 'version https://git-lfs.github.com/spec/v1\n' },
        /git lfs pull/,
      ],
    };
    for (const [title, [changes, message]] of Object.entries(cases)) {
      it(title, () => assert.rejects(call('loadVictim', alteredModel('bert-classifier', changes)), message));
    }

    it('has the wrong head for its role', async () => {
      await assert.rejects(
        call('loadVictim', tinyModel('distilbert-masked')),
        /no classification head, only a masked-lm head/,
      );
      await assert.rejects(
        call('loadDiscriminator', tinyModel('bert-classifier')),
        /no replaced-token or masked-lm head/,
      );
      await assert.rejects(call('loadDiscriminator', tinyModel('albert-onnx')), /can only be a classifier/);
    });
  });
});

import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { Tokenizer } from 'tokenizers';
import { Hub } from '../../../src/models/hub/hub';
import { hubSettings } from '../../../src/models/hub/settings';
import { ModelLibrary } from '../../../src/models/model-library';
import { mostTokensIn, WHOLE_WORDS } from '../../../src/models/remote/tokenizer-guesses';
import { NEVER, recorder } from '../../support/fakes';
import { ROOT } from '../../support/files';
import { connectTo, mockServer } from '../../support/mock-victim';

const MODELS = { RoBERTa: 'FacebookAI/roberta-base', BERT: 'distilbert/distilbert-base-uncased' };

async function tokenizerOf(id: string) {
  const library = new ModelLibrary(new Hub(hubSettings(process.env), recorder()), recorder(), join(ROOT, 'models'));
  return Tokenizer.fromFile(join((await library.locate(id, 'encoder', NEVER)).folder, 'tokenizer.json'));
}

/** As KServe does, it cuts each text in silence. Its answer depends on every token that it reads, and on nothing else. */
async function connectToOneThat(tokensOf, limit: number, options = {}, parts = {}) {
  const answer = async (text: string) => {
    const bad =
      0.5 + 0.4 * Math.sin((await tokensOf(text)).slice(0, limit).reduce((sum, id) => sum + Math.sqrt(id), 0));
    return { good: 1 - bad, bad };
  };
  const server = await mockServer({ 'POST /': ({ texts }) => Promise.all(texts.map(answer)) });
  const observer = recorder();
  const json = { protocol: 'json', requestTemplate: { texts: '{{texts}}' }, ...options };
  const victim = await connectTo(server.url, json, { observer, ...parts });
  return { victim, server, said: observer.notices.map(({ message }) => message).join() };
}

const wordsOf = (text: string) => (text.toLowerCase().match(/\w+/g) ?? []).map((word) => parseInt(word, 36) % 997);

describe('a classifier whose tokenizer we do not have', () => {
  for (const [name, id] of Object.entries(MODELS)) {
    it(`is never thought to get fewer tokens than ${name} counts @real`, async () => {
      const tokenizer = await tokenizerOf(id);
      const piece = fc.oneof(
        fc.constantFrom(...WHOLE_WORDS),
        fc.constantFrom(
          ' ',
          ' ',
          '  ',
          '\n',
          '\t',
          ', ',
          '这部电影',
          '좋은',
          'Rückerstattungsgebühr',
          '🙂',
          '\uFDFA',
          'qzxj',
        ),
        fc.string({ unit: 'binary', maxLength: 4 }),
      );
      const text = fc.array(piece, { size: 'medium' }).map((pieces) => pieces.join(''));
      const property = fc.asyncProperty(text, fc.option(text, { nil: undefined }), async (first, second) => {
        const query = { text: first, pair: second === undefined ? undefined : { text: second, isFirst: false } };
        assert.ok((await tokenizer.encode(first, second)).getLength() <= mostTokensIn(query));
      });
      await fc.assert(property, { seed: 1, numRuns: 500 });
    });

    it(`shows its mask and where it cuts, if it is a ${name} @real`, async () => {
      const tokenizer = await tokenizerOf(id);
      const tokensOf = async (text: string) => (await tokenizer.encode(text)).getIds();
      const text = 'the '.repeat(200);
      for (const limit of [128, 512]) {
        const { victim, said } = await connectToOneThat(tokensOf, limit);
        assert.deepEqual([victim.maskToken, victim.lacksMask], [name === 'BERT' ? '[MASK]' : '<mask>', false]);
        const isCut = limit === 128;
        assert.deepEqual([/at most 128/.test(said), 'overflow' in (await victim.predict([text]))[0]], [isCut, isCut]);
      }
      const { victim, said } = await connectToOneThat(tokensOf, 512, { maskToken: '[HIDDEN]' });
      assert.deepEqual([victim.maskToken, /Check the "maskToken" option/.test(said)], ['[HIDDEN]', true]);
    });
  }

  it('has words deleted if it reads a mask as a word, and is not believed to read more than it does', async () => {
    const { victim, said } = await connectToOneThat(wordsOf, 64, { maxLength: 4000 });
    assert.equal(victim.lacksMask, true);
    assert.match(said, /parts of at most 64/);
  });

  it('is tried once, and again only if it was cut off', async () => {
    let kept;
    const parts = { fingerprints: { recall: () => kept, store: (_, fingerprint) => (kept = fingerprint) } };
    const sent = async (options = {}) => {
      const { server } = await connectToOneThat(wordsOf, 512, options, parts);
      return server.requests.flatMap(({ body }) => body.texts).length;
    };
    assert.deepEqual([await sent({ queryBudget: 6 }), await sent(), await sent()], [6, 17, 4]);
  });
});

import assert from 'node:assert/strict';
import { assertClose } from '../support/assertions';
import { badness, connectTo, labelled, mockServer, status, teiRoutes } from '../support/mock-victim';

/** The servers disagree on which class wins these, and a careless template would break on the second. */
const TEXTS = ['Short one', 'A much longer "text", with $& and {{text}} in it'];
const LABELS = { labels: ['good', 'bad'] };
const byIndex = (text: string) => [1 - badness(text), badness(text)];
const logits = (text: string) => byIndex(text).map((probability) => Math.log(probability) + 3);

const tei = {
  'GET /info': () => ({
    model_id: 'org/roberta-x',
    model_sha: null,
    model_type: { classifier: { id2label: { 0: 'good', 1: 'bad' } } },
    max_client_batch_size: 3,
  }),
  // Two bare strings are one sentence pair.
  'POST /predict': ({ inputs, raw_scores }) => {
    if (inputs.length > 3) throw new Error('The declared batch size was exceeded.');
    if (typeof inputs[0] === 'string') return labelled(inputs.join());
    return inputs.map(([text]) =>
      labelled(text).map(({ label, score }) => ({ label, score: raw_scores ? Math.log(score / (1 - score)) : score })),
    );
  },
};
const inference = (declared: object[], answer) => ({
  'GET /v2/models/m': () => ({ name: 'm', inputs: declared }),
  'POST /v2/models/m/infer': ({ inputs }) => ({ outputs: [{ name: 'out', ...answer(inputs) }] }),
});
const triton = inference([{ name: 'TEXT', datatype: 'BYTES', shape: [-1, 1] }], ([{ name, shape, data }]) => {
  assert.deepEqual([name, shape], ['TEXT', [data.length, 1]]);
  return { datatype: 'FP32', shape: [data.length, 2], data: data.flatMap(logits) };
});
const kserve = (print) =>
  inference([], ([{ data }]) => ({ datatype: 'BYTES', shape: [data.length], data: data.map(print) }));
const completion = (candidates: Record<string, number>) => ({
  choices: [
    {
      logprobs: {
        content: [
          { top_logprobs: Object.entries(candidates).map(([token, share]) => ({ token, logprob: Math.log(share) })) },
        ],
      },
    },
  ],
});
const chat = ({ messages }) => {
  const [good, bad] = byIndex(messages.at(-1).content);
  return completion({ A: 0.4 * good, ' a': 0.1 * good, B: 0.5 * bad, Hello: 0.5 });
};
const winners = { 'POST /invocations': ({ inputs }) => ({ predictions: inputs.map((text) => labelled(text)[0]) }) };

const SERVERS: Record<string, [path: string, options: object, routes: object]> = {
  TEI: ['', { protocol: 'tei' }, tei],
  'TEI, by its route and with independent classes': ['/predict', { protocol: 'tei', multiLabel: true }, tei],
  'a Hugging Face endpoint that runs TEI': ['/', { protocol: 'huggingface' }, tei],
  'the Hugging Face router': [
    '/models/a/b',
    { protocol: 'huggingface' },
    {
      'POST /models/a/b': ({ inputs, parameters }) =>
        parameters.top_k ? inputs.map((text) => labelled(text)) : [inputs.map((text) => labelled(text)[0])],
    },
  ],
  Triton: ['/v2/models/m/infer', { protocol: 'open-inference', scores: 'logits', ...LABELS }, triton],
  MLServer: [
    '',
    { protocol: 'open-inference', servedModel: 'm' },
    inference([{ name: 'args', datatype: 'BYTES', shape: [-1] }], ([texts, topK]) => {
      assert.deepEqual([texts.name, topK.name, topK.parameters.content_type], ['array_inputs', 'top_k', 'raw']);
      return {
        datatype: 'BYTES',
        shape: [texts.data.length, 1],
        data: texts.data.map((text) => JSON.stringify(labelled(text))),
      };
    }),
  ],
  KServe: [
    '/v2/models/m',
    { protocol: 'open-inference', ...LABELS },
    kserve((text) => `{0: np.float32(${1 - badness(text)}), 1: ${badness(text)}}`),
  ],
  'KServe v1': [
    '/v1/models/m:predict',
    { protocol: 'open-inference', ...LABELS },
    {
      'POST /v1/models/m:predict': ({ instances }) => ({
        predictions: instances.map((text) => ({ ...byIndex(text) })),
      }),
    },
  ],
  vLLM: [
    '/v1',
    { protocol: 'vllm', ...LABELS },
    {
      'GET /v1/models': () => ({ data: [{ id: 'm' }] }),
      'POST /classify': ({ model, input }) =>
        model === 'm'
          ? { data: input.map((text, index) => ({ index, label: null, probs: byIndex(text) })).reverse() }
          : status(404),
    },
  ],
  MLflow: [
    '',
    { protocol: 'mlflow' },
    { 'POST /invocations': ({ inputs }) => ({ predictions: inputs.map((text) => ({ ...labelled(text) })) }) },
  ],
  'MLflow with only the winner of two named classes': ['/invocations', { protocol: 'mlflow', ...LABELS }, winners],
  chat: ['/v1', { protocol: 'chat', ...LABELS }, { 'POST /v1/chat/completions': chat }],
  'chat that refuses max_tokens': [
    '',
    { protocol: 'chat', ...LABELS },
    {
      'POST /v1/chat/completions': (body) => (body.max_tokens ? status(400, 'Use max_completion_tokens.') : chat(body)),
    },
  ],
  'JSON in batches': [
    '/c',
    { protocol: 'json', requestTemplate: { docs: '{{texts}}' }, scoresPath: 'out[].p', labelsPath: 'names' },
    { 'POST /c': ({ docs }) => ({ names: ['good', 'bad'], out: docs.map((text) => ({ p: byIndex(text) })) }) },
  ],
  'JSON with one text and one output': [
    '/c',
    { protocol: 'json', requestTemplate: '{"q": ["> {{text}}"]}', scoresPath: 'r[0].risk', labels: ['bad'] },
    { 'POST /c': ({ q }) => ({ r: [{ risk: badness(q[0].slice(2)) }] }) },
  ],
};

describe('a victim behind a URL', () => {
  const open = async (path: string, options: object, routes: object) =>
    connectTo((await mockServer(routes)).url + path, options);

  describe('gives each text its probabilities by class name, from', () => {
    for (const [title, server] of Object.entries(SERVERS)) {
      it(title, async () => {
        const answers = await (await open(...server)).predict(TEXTS);
        assertClose(
          answers.map((answer) => answer.probabilities?.bad),
          TEXTS.map(badness),
          1e-9,
        );
        assert.deepEqual(
          answers.map(({ label }) => label === 'bad'),
          [false, true],
        );
      });
    }
  });

  it("takes its mask token from the options, or else from the model's name", async () => {
    const maskOf = async (options: object, routes: object) =>
      (await open('', { protocol: 'tei', ...options }, routes)).maskToken;
    assert.deepEqual(
      [
        await maskOf({}, tei),
        await maskOf({ maskToken: '_' }, tei),
        await maskOf({}, { ...tei, 'GET /info': undefined, ...teiRoutes() }),
      ],
      ['<mask>', '_', '[MASK]'],
    );
  });

  describe('sends a pair as a pair, the first text first, to', () => {
    const PAIR = { text: 'second', pair: { text: 'first', isFirst: true } };
    const answer = (texts) => texts.map((_, index) => labelled('x'.repeat(index + 1)));
    const cases = {
      TEI: [
        { protocol: 'tei' },
        'POST /predict',
        ({ inputs }) => answer(inputs),
        ({ inputs }) => inputs,
        [['first', 'second']],
      ],
      'Hugging Face': [
        { protocol: 'huggingface' },
        'POST /',
        ({ inputs }) => answer(inputs),
        ({ inputs }) => inputs,
        [{ text: 'first', text_pair: 'second' }],
      ],
      'a chat model': [
        { protocol: 'chat', ...LABELS },
        'POST /v1/chat/completions',
        () => completion({ A: 0.9, B: 0.1 }),
        ({ messages }) => messages[1].content,
        'Text 1: first\n\nText 2: second',
      ],
      'a template for a batch': [
        { protocol: 'json', requestTemplate: { a: '{{texts}}', b: '{{pairs}}' } },
        'POST /',
        ({ a }) => answer(a),
        (body) => body,
        { a: ['first'], b: ['second'] },
      ],
      'a template for one': [
        { protocol: 'json', requestTemplate: { q: '{{text}} / {{pair}}' } },
        'POST /',
        () => labelled('x'),
        ({ q }) => q,
        'first / second',
      ],
    };
    for (const [title, [options, route, reply, partOf, expected]] of Object.entries(cases)) {
      it(title, async () => {
        const server = await mockServer({ [route]: reply });
        await (await connectTo(server.url, options)).predict([PAIR]);
        assert.deepEqual(partOf(server.requests.at(-1).body), expected);
      });
    }

    it('no protocol that would drop one of them', async () => {
      await assert.rejects((await open(...SERVERS.MLflow)).predict([PAIR]), /"mlflow" cannot send a pair/);
    });
  });

  it('keeps MLflow from parsing a batch of Python literals', async () => {
    const server = await mockServer(SERVERS.MLflow[2]);
    const answers = await (await connectTo(server.url, { protocol: 'mlflow' })).predict(['123']);
    assert.deepEqual([answers.length, server.requests.at(-1).body.inputs.length], [1, 2]);
  });

  it('bounds a chat label that is not listed, and does not call it impossible', async () => {
    const victim = await open(
      '',
      { protocol: 'chat', ...LABELS },
      { 'POST /v1/chat/completions': () => completion({ A: 0.9, The: 0.01 }) },
    );
    assertClose([(await victim.predict(['x']))[0].probabilities.bad], [0.01 / 0.91]);
  });

  describe('is refused at once, with the remedy, for', () => {
    const chatAnswering = (reply: object) => [
      '',
      { protocol: 'chat', ...LABELS },
      { 'POST /v1/chat/completions': () => reply },
    ];
    const cases = {
      'no protocol': [['', {}, {}], /needs the "protocol" option: tei, /],
      'the wrong protocol': [['', { protocol: 'mlflow' }, tei], /answered 404\. Check the URL, the protocol/],
      'a missing key': [
        ['', { protocol: 'tei' }, { 'POST /predict': () => status(401) }],
        /answered 401.*RTD_GUARD_API_KEYS/,
      ],
      'an embedding model': [
        ['', { protocol: 'tei' }, { 'GET /info': () => ({ model_type: { embedding: {} } }) }],
        /embedding model/,
      ],
      'logits that were not declared': [
        ['/v2/models/m', { protocol: 'open-inference' }, triton],
        /Set the "scores" option/,
      ],
      'a model that takes token ids': [
        [
          '/v2/models/m',
          { protocol: 'open-inference' },
          inference([{ name: 'ids', datatype: 'INT64', shape: [-1, -1] }], null),
        ],
        /no BYTES input/,
      ],
      'class numbers': [
        [
          '/v2/models/m',
          { protocol: 'open-inference' },
          inference([], ([{ data }]) => ({ datatype: 'INT64', shape: [data.length], data: data.map(() => 1) })),
        ],
        /only hard labels/,
      ],
      'bare labels': [
        [
          '',
          { protocol: 'mlflow' },
          { 'POST /invocations': ({ inputs }) => ({ predictions: inputs.map(() => 'bad') }) },
        ],
        /only a hard label/,
      ],
      'winners only': [['', { protocol: 'mlflow' }, winners], /return every class.*top_k/],
      'several models': [
        ['', { protocol: 'vllm' }, { 'GET /v1/models': () => ({ data: [{ id: 'a' }, { id: 'b' }] }) }],
        /"servedModel" option to one of: a, b/,
      ],
      'chat without labels': [['', { protocol: 'chat' }, {}], /"labels" option/],
      'chat without log-probabilities': [
        chatAnswering({ choices: [{ message: { content: 'A' } }] }),
        /log-probabilities/,
      ],
      'chat that thinks first': [
        chatAnswering(completion({ '<think>': 0.9999, A: 0.0001 })),
        /starts its answer with "<think>"/,
      ],
      'a template without the text': [
        ['', { protocol: 'json', requestTemplate: '{}' }, {}],
        /must hold "\{\{texts\}\}"/,
      ],
    };
    for (const [title, [server, message]] of Object.entries(cases)) {
      it(title, () => assert.rejects(open(...server), message));
    }
  });
});

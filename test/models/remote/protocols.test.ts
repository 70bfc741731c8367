import assert from 'node:assert/strict';
import { assertClose } from '../../support/assertions';
import { badness, connectTo, labelled, mlflowRoutes, mockServer, status, teiRoutes } from '../../support/mock-victim';
import {
  byIndex,
  chat,
  completion,
  huggingFace,
  kserve,
  mlServer,
  openInference,
  TOO_MANY_CANDIDATES,
  triton,
  vllm,
} from './mock-servers';

/** The servers disagree on which class wins these, and a careless template would break on the second. */
const TEXTS = ['Short one', 'A much longer "text", with $& and {{text}} in it'];
const LABELS = { labels: ['good', 'bad'] };
const LOGITS = { protocol: 'open-inference', scores: 'logits', ...LABELS };
const CHAT = { protocol: 'chat', ...LABELS };

const tei = teiRoutes(undefined, { model_id: 'org/roberta-x', max_client_batch_size: 3 });
const winners = mlflowRoutes(undefined, { hasTopK: false });

const SERVERS: Record<string, [path: string, options: object, routes: object]> = {
  TEI: ['', { protocol: 'tei' }, tei],
  'TEI, by its route and with independent classes': ['/predict', { protocol: 'tei', multiLabel: true }, tei],
  'a Hugging Face endpoint that runs TEI': ['/', { protocol: 'huggingface' }, tei],
  'the Hugging Face router': ['/models/a/b', { protocol: 'huggingface' }, huggingFace],
  Triton: ['/v2/models/m/infer', LOGITS, triton],
  MLServer: ['', { protocol: 'open-inference', servedModel: 'm' }, mlServer],
  KServe: ['/v2/models/m', LOGITS, kserve('return_raw_logits')],
  "KServe that prints NumPy's numbers": [
    '/v2/models/m',
    LOGITS,
    kserve('return_raw_logits', (value) => `np.float32(${value})`),
  ],
  'KServe v1': ['/v1/models/m:predict', LOGITS, kserve('return_raw_logits')],
  vLLM: ['/v1', { protocol: 'vllm', ...LABELS }, vllm],
  MLflow: ['', { protocol: 'mlflow' }, mlflowRoutes()],
  'MLflow with only the winner of two named classes': ['/invocations', { protocol: 'mlflow', ...LABELS }, winners],
  chat: ['/v1', CHAT, chat()],
  'chat that refuses both max_tokens and 20 candidates': ['', CHAT, chat({ takesMaxTokens: false, most: 5 })],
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

  for (const [name, refusal] of Object.entries(TOO_MANY_CANDIDATES)) {
    it(`asks for as many candidates as ${name} says it allows, and is not refused again`, async () => {
      const server = await mockServer(chat({ most: 5, refusal }));
      await (await connectTo(server.url, { ...CHAT, concurrency: 1 })).predict(TEXTS);
      assert.match(server.requests.flatMap(({ body }) => body?.top_logprobs ?? []).join(), /^20(,5){6,}$/);
    });
  }

  it('adds /v1 to the address of a chat only if it has no version', async () => {
    for (const [given, base] of [
      ['', '/v1'],
      ['/proxy/', '/proxy/v1'],
      ['/v1/', '/v1'],
      ['/v1/openai', '/v1/openai'],
      ['/v1beta/openai/', '/v1beta/openai'],
      ['/api/chat/completions', '/api'],
    ]) {
      const server = await mockServer({ [`POST ${base}/chat/completions`]: chat()['POST /v1/chat/completions'] });
      await connectTo(server.url + given, CHAT);
      assert.equal(server.requests[0].url, `${base}/models`);
    }
  });

  it("takes KServe's probabilities, which are rounded", async () => {
    const victim = await open(
      '/v2/models/m',
      { protocol: 'open-inference', ...LABELS },
      kserve('return_probabilities'),
    );
    assertClose([(await victim.predict(TEXTS))[0].probabilities.bad], [badness(TEXTS[0])], 1e-4);
  });

  it("knows the Hugging Face toolkit's 400 for a text that is too long", async () => {
    const [long, short] = await (await open(...SERVERS['the Hugging Face router'])).predict(['a'.repeat(201), 'a']);
    assert.deepEqual([long.overflow, short.label], [1.5, 'good']);
  });

  it("takes its mask token from the options, or else from the model's name", async () => {
    const maskOf = async (options: object, routes: object) =>
      (await open('', { protocol: 'tei', ...options }, routes)).maskToken;
    assert.deepEqual(
      [await maskOf({}, tei), await maskOf({ maskToken: '_' }, tei), await maskOf({}, teiRoutes())],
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
    assert.deepEqual(
      answers.map(({ label }) => label),
      ['good'],
    );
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
          openInference([{ name: 'ids', datatype: 'INT64', shape: [-1, -1] }], null),
        ],
        /no BYTES input/,
      ],
      'class numbers': [['/v2/models/m', { protocol: 'open-inference' }, kserve('none')], /only hard labels/],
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
      'chat that allows no candidates': [['', CHAT, chat({ most: 0 })], /less than or equal to 0/],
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

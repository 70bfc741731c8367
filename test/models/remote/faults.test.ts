import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { predictionOf } from '../../../src/core/scoring/prediction';
import { Unavailable, withRetries } from '../../../src/models/remote/retry';
import { refusingUselessAnswers } from '../../../src/models/remote/useless-answers';
import { NEVER, recorder } from '../../support/fakes';
import { badness, connectTo, labelled, mockServer, status, teiRoutes } from '../../support/mock-victim';

const healthy = teiRoutes()['POST /predict'];
const NOW = { 'retry-after': '0' };
const texts = (count: number) => Array.from({ length: count }, (_, index) => `text ${index}`);
const stopOf = async (victim) => (await victim.predict([{ text: 'one more' }], NEVER))[0].stop;
const outcomes = (answers) => answers.map((answer) => (answer.reason ? 'failed' : 'ok'));

/** Connects to a healthy server, which from then on answers by `route`. */
async function turning(route, options = {}, parts = {}) {
  const server = await mockServer(teiRoutes());
  const victim = await connectTo(server.url, { protocol: 'tei', ...options }, parts);
  server.requests.length = 0;
  server.routes['POST /predict'] = route;
  return { server, victim, sizes: () => server.requests.map(({ body }) => body.inputs.length) };
}

describe("a victim's server", () => {
  it('gets batches, and no more at once than the concurrency allows', async () => {
    // A request is answered only once another has come, so a client that sends one at a time would hang.
    const waiting = [];
    const inPairs = (body) =>
      new Promise((resolve) => {
        if (waiting.push(() => resolve(healthy(body))) === 2) for (const answer of waiting.splice(0)) answer();
      });
    let [answered, most] = [0, 0];
    const counted = async (body) => {
      const reply = await inPairs(body);
      return (answered++, reply);
    };
    let sent = 0;
    const onQueries = (count) => count > 0 && (most = Math.max(most, ++sent - answered));
    const { victim, sizes } = await turning(counted, { batchSize: 4, concurrency: 2 }, { onQueries });
    [sent, most] = [0, 0];
    await victim.predict(texts(14));
    assert.deepEqual([sizes().sort(), most], [[2, 4, 4, 4], 2]);
  });

  it('gets no more requests a second than the rate limit', async () => {
    const { victim } = await turning(healthy, { batchSize: 1, rateLimit: 20 });
    const began = performance.now();
    await victim.predict(texts(6));
    assert.ok(performance.now() - began >= 5 * 50 - 5);
  });

  it('gets exactly the budget, of which 17 texts go to knowing the model', async () => {
    const { victim, sizes } = await turning(healthy, { queryBudget: 20 });
    assert.deepEqual(
      [outcomes(await victim.predict(texts(5))), sizes()],
      [['ok', 'ok', 'ok', 'failed', 'failed'], [3]],
    );
    assert.match(await stopOf(victim), /budget of 20 texts is spent/);
  });

  it('is asked again after the wait that it names', async () => {
    const { victim, server } = await turning((body) =>
      server.requests.length === 1 ? status(429, '', { 'retry-after': '1' }) : healthy(body),
    );
    assert.deepEqual(outcomes(await victim.predict(['a'])), ['ok']);
    assert.ok(server.requests[1].at - server.requests[0].at >= 995);
  });

  /** The back-off, in seconds, and the waits that the server is taken to have named. No time passes. */
  async function waitsAfter(reply, retries: number) {
    const [own, named] = [[], []];
    const timer = mock.method(globalThis, 'setTimeout', (wake, ms) => (own.push(ms / 1000), setImmediate(wake)));
    const send = () => Promise.reject(new Unavailable('it is busy', { headers: {}, ...reply }));
    await assert.rejects(
      withRetries(send, retries, (seconds) => named.push(Math.round(seconds)), NEVER),
      /busy/,
    );
    timer.mock.restore();
    return { own, named };
  }

  it('is otherwise left alone for twice as long each time, up to eight seconds', async () => {
    const { own } = await waitsAfter({ status: 503 }, 7);
    own
      .slice(0, 4)
      .forEach((seconds, retry) =>
        assert.ok(seconds >= 0.375 * 2 ** retry && seconds <= 0.75 * 2 ** retry, String(own)),
      );
    assert.deepEqual(own.slice(5), [8, 8]);
  });

  it("names a wait by a date, or on a 429 by its quota's renewal, and is not waited for beyond five minutes", async () => {
    const named = async (status, headers) => (await waitsAfter({ status, headers }, 1)).named;
    const ratelimit = '"api";r=0;t=240';
    const [untilDate] = await named(503, { 'retry-after': new Date(Date.now() + 60_000).toUTCString() });
    assert.ok(untilDate > 50 && untilDate <= 60);
    assert.deepEqual(
      [await named(429, { ratelimit }), await named(503, { ratelimit }), await named(429, { 'retry-after': '301' })],
      [[240], [0], []],
    );
  });

  it('has a long wait shown', async () => {
    const cancel = new AbortController();
    const notices = [];
    const observer = { notice: ({ message }) => (notices.push(message), cancel.abort()) };
    const { victim } = await turning(() => status(429, '', { 'retry-after': '120' }), {}, { observer });
    await assert.rejects(victim.predict(['a'], cancel.signal), /abort/);
    assert.match(notices.join(), /asks for a wait of 2 min/);
  });

  it('gets smaller batches for good once it has refused a size', async () => {
    const { victim, sizes, server } = await turning((body) =>
      body.inputs.length > 4 ? status(422, 'batch size too big') : healthy(body),
    );
    assert.ok(outcomes(await victim.predict(texts(16))).every((outcome) => outcome === 'ok'));
    server.requests.length = 0;
    await victim.predict(texts(8));
    assert.deepEqual(sizes(), [4, 4]);
  });

  for (const code of [400, 500]) {
    it(`loses only the one text that it answers with ${code}`, async () => {
      const traceback = 'Traceback (most recent call last):\n  File "x.py"\nValueError: no twos';
      const { victim } = await turning((body) =>
        body.inputs.flat().includes('text 2') ? status(code, traceback, NOW) : healthy(body),
      );
      const answers = await victim.predict(texts(4));
      assert.deepEqual(outcomes(answers), ['ok', 'ok', 'failed', 'ok']);
      assert.equal(answers[2].reason, `the server answered ${code} (ValueError: no twos)`);
      assert.equal(await stopOf(victim), undefined);
    });
  }

  it('makes a text overflow, by its own word or by the length limit', async () => {
    const { victim, sizes } = await turning(() => status(422, '`inputs` must have less than 8 tokens'), {
      maxLength: 16,
    });
    const answers = await victim.predict(['short', 'word '.repeat(30)]);
    assert.deepEqual([answers.map(({ overflow }) => overflow), sizes()], [[1.5, 37 / 16], [1]]);
  });

  const badReplies = {
    'is short': [(body) => healthy(body).slice(1), /1 results for 2 texts/],
    'is not JSON': [() => status(200, '<html>'), /not JSON/],
    'has a null score': [({ inputs }) => inputs.map(() => labelled('', NaN)), /finite score/],
    'has a score above 1': [({ inputs }) => inputs.map(() => labelled('', 1.5)), /outside 0 to 1/],
    'has another class': [
      ({ inputs }) =>
        inputs.map(() => [
          { label: 'good', score: 0.5 },
          { label: 'odd', score: 0.5 },
        ]),
      /exactly the classes good, bad/,
    ],
    'has lost a class': [({ inputs }) => inputs.map(() => labelled('').slice(0, 1)), /exactly the classes/],
  };
  for (const [title, [route, reason]] of Object.entries(badReplies)) {
    it(`leaves texts unanswered when its reply ${title}`, async () => {
      const answers = await (await turning(route)).victim.predict(texts(2));
      assert.deepEqual(
        answers.map((answer) => reason.test(answer.reason)),
        [true, true],
      );
    });
  }

  const outages = {
    'stays busy': [() => status(503, '', NOW), /stays unavailable.*503/, 2],
    hangs: [() => () => undefined, /no answer within 0\.5 s/, 2],
    'drops the connection': [() => (response) => response.destroy(), /stays unavailable/, 2],
    'is out of credit': [() => status(429, '{"code": "insufficient_quota"}'), /insufficient_quota/, 1],
    redirects: [() => status(307, '', { location: '/elsewhere' }), /Redirects are not followed/, 1],
    'fails on everything': [() => status(400), /fails even on a plain sentence/, 13],
  };
  for (const [title, [route, message, requests]] of Object.entries(outages)) {
    it(`is given up on when it ${title}`, async () => {
      const { victim, server } = await turning(route, { retries: 1, timeout: 0.5, concurrency: 1 });
      assert.ok(outcomes(await victim.predict(texts(100))).every((outcome) => outcome === 'failed'));
      assert.match(await stopOf(victim), message);
      assert.equal(server.requests.length, requests);
    });
  }

  it('keeps its name through jitter, and is stopped and renamed when its model is replaced', async () => {
    const known = new Map();
    const parts = {
      recheckMs: 0,
      fingerprints: { recall: (key) => known.get(key), store: (key, value) => known.set(key, value) },
    };
    const scaled =
      (factor: number) =>
      ({ inputs }) =>
        inputs.map(([text]) => labelled(text).map(({ label, score }) => ({ label, score: score * factor })));
    const { victim, server } = await turning(scaled(0.999), {}, parts);
    const nameNow = async () => (await connectTo(server.url, { protocol: 'tei' }, parts)).name;
    assert.equal(await stopOf(victim), undefined);
    assert.equal(await nameNow(), victim.name);
    server.routes['POST /predict'] = scaled(0.8);
    assert.match(await stopOf(victim), /has been replaced/);
    server.routes['POST /predict'] = healthy;
    assert.notEqual(await nameNow(), victim.name);
  });

  it('is not taken for replaced when it is merely noisy', async () => {
    let calls = 0;
    const noisy = ({ inputs }) => (
      calls++,
      inputs.map(([text]) => labelled(text, badness(text) * (calls % 2 ? 0.9 : 1.1)))
    );
    const { victim } = await turning(noisy, {}, { recheckMs: 0 });
    for (let check = 0; check < 3; check++) assert.equal(await stopOf(victim), undefined);
    assert.equal(calls, 4 + 3);
  });
});

describe('a victim whose answers are checked', () => {
  const watching = (badnessOf: (text: string) => number) => {
    const observer = recorder();
    const predict = async (batch) =>
      batch
        .map((query) => query.text ?? query)
        .map((text) =>
          predictionOf([
            ['good', 1 - badnessOf(text)],
            ['bad', badnessOf(text)],
          ]),
        );
    return { observer, victim: refusingUselessAnswers({ predict }, observer) };
  };

  it('that gives one answer to everything clears nothing, and is given up on', async () => {
    const { victim } = watching(() => 0.3);
    assert.match((await victim.predict(['a', 'b'], NEVER))[0].reason, /same answer to every text/);
    await victim.predict(texts(500), NEVER);
    assert.match(await stopOf(victim), /same answer to 507 texts/);
  });

  it('is not blamed for monotonous data', async () => {
    const { victim, observer } = watching((text) => (text.includes('awful') ? 0.9 : 0));
    assert.deepEqual([outcomes(await victim.predict(['a', 'b'], NEVER)), observer.notices], [['ok', 'ok'], []]);
  });

  it('that gives only hard labels is warned of, once', async () => {
    const { victim, observer } = watching((text) => Number(text.includes('awful')));
    for (const batch of [['a', 'awful'], ['b']]) await victim.predict(batch, NEVER);
    assert.deepEqual(
      observer.notices.map(({ message }) => /only hard labels/.test(message)),
      [true],
    );
  });
});

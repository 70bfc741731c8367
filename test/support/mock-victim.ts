import type { Server, ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { resolveOptions } from '../../src/core/options';
import { connect } from '../../src/models/remote/remote-victim';
import { NEVER, recorder } from './fakes';
import { serve } from './loopback';

/** The mock model: the longer a text, the likelier it is bad. */
export function badness(text: string): number {
  return text.length / (text.length + 20);
}

/** In the model's own order. */
const classesOf = (text: string, bad = badness(text)) => [
  { label: 'good', score: 1 - bad },
  { label: 'bad', score: bad },
];

const byScore = (classes) => classes.toSorted((a, b) => b.score - a.score);

/** Sorted by score, as servers do. */
export const labelled = (text: string, bad?: number) => byScore(classesOf(text, bad));

/** A reply other than JSON with status 200. */
export function status(code: number, body = '', headers = {}) {
  return (response: ServerResponse) => response.writeHead(code, headers).end(body);
}

export const json = (code: number, body: object) =>
  status(code, JSON.stringify(body), { 'content-type': 'application/json' });

/** Routes are keyed like "POST /predict", and can be changed later. Each returns JSON, or a function that replies. */
export async function mockServer(routes, server?: Server) {
  const requests = [];
  const listening = await serve(async (request, response) => {
    const raw = await readText(request);
    const body = raw ? JSON.parse(raw) : undefined;
    requests.push({ url: request.url, headers: request.headers, body, at: performance.now() });
    const route = routes[`${request.method} ${new URL(request.url!, 'http://unused').pathname}`];
    const reply = route ? await route(body) : status(404);
    if (typeof reply === 'function') reply(response);
    else response.end(JSON.stringify(reply));
  }, server);
  return { ...listening, routes, requests };
}

/** huggingface/text-embeddings-inference, router/src/http/server.rs and types.rs. */
export function teiRoutes(model = classesOf, info = {}) {
  const names = model('').map(({ label }) => label);
  const classifier = { id2label: { ...names }, label2id: Object.fromEntries(names.map((name, id) => [name, id])) };
  const facts = {
    model_id: 'org/name',
    model_sha: null,
    model_type: { classifier },
    max_input_length: 512,
    max_client_batch_size: 32,
    ...info,
  };
  const rowOf = (sides: string[], raw = false) =>
    byScore(model(sides.join(' '))).map(({ label, score }) => ({
      label,
      score: raw ? Math.log(score / (1 - score)) : score,
    }));
  return {
    'GET /info': () => facts,
    'POST /predict': ({ inputs, raw_scores }) => {
      // Two bare strings are one sentence pair.
      if (typeof inputs[0] === 'string') return inputs.length > 2 ? status(422) : rowOf(inputs, raw_scores);
      if (inputs.flat().includes('')) return json(400, { error: '`inputs` cannot be empty', error_type: 'Empty' });
      const most = facts.max_client_batch_size;
      const error = `batch size ${inputs.length} > maximum allowed batch size ${most}`;
      return inputs.length > most
        ? json(422, { error, error_type: 'Validation' })
        : inputs.map((sides) => rowOf(sides, raw_scores));
    },
  };
}

/**
 * mlflow/mlflow, mlflow/pyfunc/scoring_server/__init__.py and mlflow/transformers/__init__.py. A request's top_k is dropped,
 * so only one that was saved with the model gives every class, keyed by rank. A batch of Python literals is parsed.
 */
export function mlflowRoutes(model = classesOf, { hasTopK = true } = {}) {
  const rowOf = (text: string) => (hasTopK ? { ...byScore(model(text)) } : byScore(model(text))[0]);
  return {
    'POST /invocations': ({ inputs }) =>
      inputs.every((text) => /^\d+$/.test(text))
        ? json(400, {
            error_code: 'BAD_REQUEST',
            message: 'Encountered an unexpected error while evaluating the model.',
          })
        : { predictions: inputs.map(rowOf) },
  };
}

export async function connectTo(url: string, options: object, parts = {}) {
  const defaults = {
    key: undefined,
    fingerprints: { recall: () => undefined, store: () => undefined },
    observer: recorder(),
    onQueries: () => undefined,
  };
  const victim = await connect(new URL(url), resolveOptions(options), { ...defaults, ...parts }, NEVER);
  return {
    ...victim,
    predict: (texts, signal = NEVER) =>
      victim.predict(
        texts.map((text) => (typeof text === 'string' ? { text } : text)),
        signal,
      ),
  };
}

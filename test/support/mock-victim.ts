import type { Server, ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { resolveOptions } from '../../src/core/options';
import { connect } from '../../src/victims/remote-victim';
import { NEVER, recorder } from './fakes';
import { serve } from './loopback';

/** The mock model: the longer a text, the likelier it is bad. */
export function badness(text: string): number {
  return text.length / (text.length + 20);
}

/** Sorted by score, as servers do. */
export function labelled(text: string, bad = badness(text)) {
  return [
    { label: 'good', score: 1 - bad },
    { label: 'bad', score: bad },
  ].sort((a, b) => b.score - a.score);
}

/** A reply other than JSON with status 200. */
export function status(code: number, body = '', headers = {}) {
  return (response: ServerResponse) => response.writeHead(code, headers).end(body);
}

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

export const teiRoutes = () => ({ 'POST /predict': ({ inputs }) => inputs.map(([text]) => labelled(text)) });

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
    predict: (texts) =>
      victim.predict(
        texts.map((text) => (typeof text === 'string' ? { text } : text)),
        NEVER,
      ),
    ensureAvailable: () => victim.ensureAvailable(NEVER),
  };
}

import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { folderWith } from './files';
import { serve } from './loopback';

export const COMMIT = 'c0ffee'.padEnd(40, '0');

type Interceptor = (request: IncomingMessage, response: ServerResponse, bytes: Buffer) => unknown;

/** Serves folders as the public hub serves models: small files itself, and weights by a redirect to another host. */
export async function mockHub(models: Record<string, string | number>) {
  const requests: { method?: string; url?: string; range?: string; authorization?: string; isCdn: boolean }[] = [];
  const note = ({ method, url, headers }: IncomingMessage, isCdn: boolean) =>
    requests.push({ method, url, range: headers.range, authorization: headers.authorization, isCdn });
  const hub = {
    models,
    requests,
    commit: COMMIT,
    /** Takes over the CDN's answer if it returns something. */
    intercept: (() => undefined) as Interceptor,
  };

  const cdn = await serve((request, response) => {
    note(request, true);
    const bytes = readFileSync(decodeURIComponent(request.url!.slice(1)));
    if (hub.intercept(request, response, bytes)) return;
    const from = Number(/bytes=(\d+)-/.exec(request.headers.range ?? '')?.[1] ?? 0);
    response.writeHead(from > 0 ? 206 : 200).end(bytes.subarray(from));
  });
  const origin = await serve((request, response) => {
    note(request, false);
    const [, id, name] = /^\/(.+)\/resolve\/[^/]+\/(.+)$/.exec(request.url!)!;
    const folder = models[id!] ?? 401;
    if (typeof folder === 'number') return void response.writeHead(folder).end();
    const file = join(folder, name!);
    if (!existsSync(file)) return void response.writeHead(404).end();
    const bytes = readFileSync(file);
    response.setHeader('x-repo-commit', hub.commit);
    if (/\.(json|txt)$/.test(file)) {
      const etag = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
      response.writeHead(200, { etag: `W/"${etag}"`, 'content-length': bytes.length }).end(bytes);
    } else {
      const etag = createHash('sha256').update(bytes).digest('hex');
      response
        .writeHead(302, {
          'x-linked-etag': `"${etag}"`,
          'x-linked-size': bytes.length,
          location: `${cdn.url}/${encodeURIComponent(file)}`,
        })
        .end();
    }
  });

  const cache = folderWith();
  const env = {
    HF_ENDPOINT: origin.url,
    HF_HOME: folderWith(),
    HF_HUB_CACHE: cache,
    HF_HUB_OFFLINE: '',
    HF_TOKEN: 'secret',
    NO_PROXY: '127.0.0.1',
  };
  return Object.assign(hub, { env, cache, close: () => [origin, cdn].forEach(({ close }) => close()) });
}

/**
 * Serves folders as huggingface.co serves models. Sources: the public hub's answers to HEAD, as captured in October 2026;
 * docs/hub/rate-limits.md of huggingface/hub-docs; and for errors, hf_raise_for_status in huggingface_hub's utils/_http.py.
 * test/servers/hub.test.ts holds it against that client.
 */
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, statSync } from 'node:fs';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { folderWith } from './files';
import { serve } from './loopback';

export const COMMIT = 'c0ffee'.padEnd(40, '0');
export const TOKEN = 'hf_secret';

/** A folder; one that needs access granted; a model's new id; or the bare status with which a mirror refuses. */
type Entry = string | { gated: string; isGranted?: boolean } | { renamed: string } | number;

/** Takes over the answer if it returns something. */
type Interceptor = (request: IncomingMessage, response: ServerResponse, file: string) => unknown;

const isLarge = (file: string) => !/\.(json|txt|md)$/.test(file);

export async function mockHub(models: Record<string, Entry>) {
  const requests: { method?: string; url?: string; range?: string; authorization?: string; isCdn: boolean }[] = [];
  const note = ({ method, url, headers }: IncomingMessage, isCdn: boolean) =>
    requests.push({ method, url, range: headers.range, authorization: headers.authorization, isCdn });
  const hub = {
    models,
    requests,
    commit: COMMIT,
    /** A mirror answers 200 at once, and sends no X-Error headers. */
    isMirror: false,
    interceptHub: (() => undefined) as Interceptor,
    interceptCdn: (() => undefined) as Interceptor,
  };

  const cdn = await serve((request, response) => {
    note(request, true);
    const file = decodeURIComponent(request.url!.slice(1));
    // The CDN's own ETag is a Xet hash, and no hash of the content.
    if (!hub.interceptCdn(request, response, file)) send(request, response, file, { etag: `"${'e'.repeat(64)}"` });
  });

  const origin = await serve((request, response) => {
    note(request, false);
    response.setHeader('ratelimit', '"resolvers";r=2998;t=257');
    if (hub.interceptHub(request, response, '')) return;
    const { pathname } = new URL(request.url!, origin.url);
    const cached = /^\/api\/resolve-cache\/models\/(.+)\/([0-9a-f]{40})\/(.+)$/.exec(pathname);
    const [, id = '', revision = '', name = ''] = cached ?? /^\/(.+)\/resolve\/([^/]+)\/(.+)$/.exec(pathname) ?? [];
    const refuse = (status: number, message: string, code?: string) => {
      const headers = { 'x-error-message': message, ...(code && { 'x-error-code': code }) };
      response.writeHead(status, hub.isMirror ? {} : headers).end(message);
    };
    const redirect = (status: number, location: string, headers = {}) => {
      const body = `Redirecting to ${location}`;
      response.writeHead(status, { location, 'content-length': body.length, ...headers }).end(body);
    };

    const { authorization } = request.headers;
    const entry = models[id];
    if (typeof entry === 'number') return void response.writeHead(entry).end();
    if (authorization && authorization !== `Bearer ${TOKEN}`) {
      return refuse(401, 'Invalid credentials in Authorization header');
    }
    if (entry === undefined) {
      return authorization
        ? refuse(404, 'Repository not found', 'RepoNotFound')
        : refuse(401, 'Invalid username or password.');
    }
    if (typeof entry === 'object' && 'renamed' in entry) return redirect(307, pathname.replace(id, entry.renamed));
    if (typeof entry === 'object' && !(authorization && entry.isGranted)) {
      const why = authorization ? ' and you are not in the authorized list.' : '. Please log in.';
      return refuse(authorization ? 403 : 401, `Access to model ${id} is restricted${why}`, 'GatedRepo');
    }
    if (!['main', hub.commit].includes(revision)) return refuse(404, `Invalid rev id: ${revision}`, 'RevisionNotFound');

    response.setHeader('x-repo-commit', hub.commit);
    const file = join(typeof entry === 'string' ? entry : entry.gated, name);
    if (!existsSync(file)) return refuse(404, 'Entry not found', 'EntryNotFound');
    const etag = `"${hashOf(file)}"`;
    if (cached || hub.isMirror) return send(request, response, file, { etag });
    if (isLarge(file)) {
      const facts = { 'x-linked-etag': etag, 'x-linked-size': statSync(file).size };
      return redirect(302, `${cdn.url}/${encodeURIComponent(file)}`, facts);
    }
    const query = new URLSearchParams({ [pathname]: '', etag });
    redirect(307, `/api/resolve-cache/models/${id}/${hub.commit}/${name}?${query}`, { 'x-linked-etag': etag });
  });

  const cache = folderWith();
  const env = {
    HF_ENDPOINT: origin.url,
    HF_HOME: folderWith(),
    HF_HUB_CACHE: cache,
    HF_HUB_OFFLINE: '',
    HF_TOKEN: '',
    NO_PROXY: '127.0.0.1',
  };
  return Object.assign(hub, { env, cache, close: () => [origin, cdn].forEach(({ close }) => close()) });
}

function send(request: IncomingMessage, response: ServerResponse, file: string, headers: OutgoingHttpHeaders) {
  const { size } = statSync(file);
  const start = Number(/bytes=(\d+)-/.exec(request.headers.range ?? '')?.[1] ?? 0);
  if (start > 0) response.setHeader('content-range', `bytes ${start}-${size - 1}/${size}`);
  response.writeHead(start > 0 ? 206 : 200, { ...headers, 'accept-ranges': 'bytes', 'content-length': size - start });
  if (request.method === 'HEAD') response.end();
  else pipeline(createReadStream(file, { start }), response, () => undefined);
}

const hashes = new Map<string, string>();

function hashOf(file: string): string {
  const { size, mtimeMs } = statSync(file);
  const key = `${file} ${mtimeMs}`;
  const hash = isLarge(file) ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
  if (!hashes.has(key)) hashes.set(key, hash.update(readFileSync(file)).digest('hex'));
  return hashes.get(key)!;
}

import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { messageOf, Problem } from '../../core/failure';
import { isCommit, type Repository } from './repository';
import type { HubSettings } from './settings';

export interface RemoteFile {
  readonly url: URL;
  readonly commit: string;
  /** SHA-256 of the content for a large file, and git's SHA-1 for a small one. */
  readonly etag: string;
  readonly size: number;
}

/** The hub answered, and the answer was no. Unlike an outage, this does not pass by waiting. */
export class Refusal extends Problem {}

/** The hub could not be reached, or broke off. */
export class Outage extends Problem {}

const ATTEMPTS = 3;
const LONGEST_WAIT_SECONDS = 300;
const MOST_REDIRECTS = 10;

export class HubClient {
  private dispatcher: Dispatcher | undefined;

  constructor(private readonly settings: HubSettings) {}

  /** Undefined when the repository has no such file. */
  async describe({ id, revision }: Repository, name: string, signal: AbortSignal): Promise<RemoteFile | undefined> {
    const url = new URL(`${this.settings.endpoint}/${id}/resolve/${encodeURIComponent(revision)}/${name}`);
    // A large file redirects to a CDN, and it is the redirect that carries the facts. A renamed model redirects too.
    const response = await this.follow(url, 'HEAD', {}, signal, (redirect) => redirect.headers.has('x-linked-etag'));
    if (response.status === 404) return undefined;
    if (response.status >= 400) throw this.rejection(response);
    const header = (...names: string[]): string => names.map((key) => response.headers.get(key)).find(Boolean) ?? '';
    const commit = header('x-repo-commit');
    const etag = header('x-linked-etag', 'etag').replace(/^W\/|"/g, '');
    const size = response.ok ? header('x-linked-size', 'content-length') : header('x-linked-size');
    if (!isCommit(commit) || !/^[\w-]+$/.test(etag) || !/^\d+$/.test(size)) {
      throw new Problem(
        `${url.host} gave no commit, hash and size for ${name}. Check that HF_ENDPOINT names a Hugging Face hub`,
      );
    }
    return {
      url: new URL(url.href.replace(`/resolve/${encodeURIComponent(revision)}/`, `/resolve/${commit}/`)),
      commit,
      etag,
      size: Number(size),
    };
  }

  /** The status is 206 if the body starts at `from`, and 200 if it starts at the beginning. */
  async open(file: RemoteFile, from: number, signal: AbortSignal): Promise<Response> {
    const response = await this.follow(file.url, 'GET', from > 0 ? { range: `bytes=${from}-` } : {}, signal);
    if (response.ok) return response;
    await response.body?.cancel();
    throw this.rejection(response);
  }

  private async follow(
    start: URL,
    method: 'HEAD' | 'GET',
    headers: Record<string, string>,
    signal: AbortSignal,
    stopsAt: (redirect: Response) => boolean = () => false,
  ): Promise<Response> {
    let url = start;
    for (let redirects = 0; redirects < MOST_REDIRECTS; redirects++) {
      const { token } = this.settings;
      const authorization: Record<string, string> =
        token && url.origin === start.origin ? { authorization: `Bearer ${token}` } : {};
      const response = await this.send(
        url,
        method,
        { ...headers, ...authorization, 'accept-encoding': 'identity' },
        signal,
      );
      const location = response.status >= 300 && response.status < 400 ? response.headers.get('location') : null;
      if (location === null || stopsAt(response)) return response;
      await response.body?.cancel();
      url = new URL(location, url);
    }
    throw new Problem(`${start.host} redirects without end`);
  }

  private async send(
    url: URL,
    method: string,
    headers: Record<string, string>,
    signal: AbortSignal,
  ): Promise<Response> {
    const { timeoutMs } = this.settings;
    const dispatcher = (this.dispatcher ??= new EnvHttpProxyAgent({
      headersTimeout: timeoutMs,
      bodyTimeout: timeoutMs,
    }));
    for (let attempt = 1; ; attempt++) {
      let seconds = attempt / 2;
      try {
        const response = await fetch(url, { method, headers, signal, dispatcher, redirect: 'manual' });
        if ((response.status !== 429 && response.status < 500) || attempt === ATTEMPTS) return response;
        await response.body?.cancel();
        seconds =
          Number(
            /\bt=(\d+)/.exec(response.headers.get('ratelimit') ?? '')?.[1] ?? response.headers.get('retry-after'),
          ) || seconds;
      } catch (error) {
        signal.throwIfAborted();
        if (attempt === ATTEMPTS) throw new Outage(`${url.host} cannot be reached (${causeOf(error)})`);
      }
      await sleep(1000 * Math.min(seconds, LONGEST_WAIT_SECONDS), undefined, { signal });
    }
  }

  private rejection({ status }: Response): Problem {
    const answer = `${new URL(this.settings.endpoint).host} answered ${status}`;
    return [401, 403, 404].includes(status) ? new Refusal(answer) : new Outage(answer);
  }
}

/** Fetch says only "fetch failed", and keeps the reason in the cause. */
export function causeOf(error: unknown): string {
  const cause = error instanceof Error && error.cause !== undefined ? error.cause : error;
  return messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
}

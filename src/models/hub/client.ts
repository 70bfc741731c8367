/**
 * The hub's protocol, as Python's huggingface_hub speaks it. @huggingface/hub is not used, because its downloads neither
 * resume nor verify a hash, and it writes no refs, without which the shared cache cannot be read offline.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { type Dispatcher, EnvHttpProxyAgent, fetch, type RequestInit, type Response } from 'undici';
import { Problem } from '../../core/failure';
import { describeNetworkError } from '../../core/network/errors';
import { LONGEST_WAIT_SECONDS, secondsAskedBy } from '../../core/network/retry-after';
import type { Observer } from '../../core/observer';
import { plural } from '../../core/wording/phrases';
import { errorFor, Outage, Refusal } from './errors';
import { isCommit, type Repository } from './repository';
import type { HubSettings } from './settings';

export interface RemoteFile {
  readonly url: URL;
  readonly commit: string;
  /** SHA-256 of the content for a large file, and git's SHA-1 for a small one. */
  readonly etag: string;
  readonly size: number;
}

type Asked = [url: URL, method: 'HEAD' | 'GET', range: Record<string, string>, signal: AbortSignal];

const BACK_OFF = { retries: 2, minTimeout: 500 };
const MOST_REDIRECTS = 10;

export class HubClient {
  private dispatcher: Dispatcher | undefined;
  /** What the hub said of the token, once it has rejected that. */
  private rejection: string | undefined;

  constructor(
    private readonly settings: HubSettings,
    private readonly observer: Observer,
  ) {}

  async describe({ id, revision }: Repository, name: string, signal: AbortSignal): Promise<RemoteFile> {
    const urlAt = (version: string): URL =>
      new URL(`${this.settings.endpoint}/${id}/resolve/${encodeURIComponent(version)}/${name}`);
    const { headers } = await this.request(urlAt(revision), 'HEAD', {}, signal);
    const commit = headers.get('x-repo-commit') ?? '';
    const etag = (headers.get('x-linked-etag') ?? headers.get('etag') ?? '').replace(/^W\/|"/g, '');
    const size = headers.get('x-linked-size') ?? headers.get('content-length') ?? '';
    if (!isCommit(commit) || !/^[\w-]+$/.test(etag) || !/^\d+$/.test(size)) {
      throw new Problem(
        `${urlAt(revision).host} gave no commit, hash and size for ${name}. Check that HF_ENDPOINT names a Hugging Face hub`,
      );
    }
    return { url: urlAt(commit), commit, etag, size: Number(size) };
  }

  /** The status is 206 if the body starts at `from`, and 200 if it starts at the beginning. */
  open(file: RemoteFile, from: number, signal: AbortSignal): Promise<Response> {
    return this.request(file.url, 'GET', from > 0 ? { range: `bytes=${from}-` } : {}, signal);
  }

  /** A public model needs no token, so one that has expired must not stand in its way. */
  private async request(...asked: Asked): Promise<Response> {
    const token = this.rejection === undefined ? this.settings.token : undefined;
    try {
      return await this.follow(token, ...asked);
    } catch (error) {
      // With a good token, a model that is missing is a 404 and one that is gated a 403.
      if (!(error instanceof Refusal) || error.status !== 401) throw error;
      if (token !== undefined) {
        this.rejection = error.message;
        return this.request(...asked);
      }
      if (this.rejection === undefined) throw error;
      throw new Problem(`${this.rejection}. Renew your token, which is in HF_TOKEN or was stored by "hf auth login"`);
    }
  }

  /**
   * A small file redirects within the hub, as a renamed model does, and the target describes it. A large file redirects to a
   * CDN, and there it is the redirect that describes it.
   */
  private async follow(token: string | undefined, ...[start, method, range, signal]: Asked): Promise<Response> {
    const { endpoint } = this.settings;
    let url = start;
    for (let redirects = 0; redirects < MOST_REDIRECTS; redirects++) {
      const authorization = token && url.origin === start.origin ? { authorization: `Bearer ${token}` } : undefined;
      const headers = { ...range, ...authorization, 'accept-encoding': 'identity' };
      const response = await this.send(url, { method, headers }, signal);
      const location = response.status < 400 ? response.headers.get('location') : null;
      if (response.ok || (location !== null && method === 'HEAD' && response.headers.has('x-linked-size'))) {
        return response;
      }
      await response.body?.cancel();
      if (location === null) throw errorFor(response, endpoint);
      url = new URL(location, url);
    }
    throw new Problem(`${start.host} redirects without end`);
  }

  private send(url: URL, request: RequestInit, signal: AbortSignal): Promise<Response> {
    const { timeoutMs, endpoint } = this.settings;
    this.dispatcher ??= new EnvHttpProxyAgent({ headersTimeout: timeoutMs, bodyTimeout: timeoutMs });
    const init = { ...request, signal, dispatcher: this.dispatcher, redirect: 'manual' } as const;
    const attempt = async (number: number): Promise<Response> => {
      const response = await fetch(url, init).catch((error: unknown) => {
        signal.throwIfAborted();
        throw new Outage(`${url.host} cannot be reached (${describeNetworkError(error)})`);
      });
      if (response.status !== 429 && response.status < 500) return response;
      await response.body?.cancel();
      const error = errorFor(response, endpoint);
      const asked = secondsAskedBy(response.status, (name) => response.headers.get(name));
      const seconds = Math.min(asked, LONGEST_WAIT_SECONDS);
      if (seconds > 0 && number <= BACK_OFF.retries) {
        const message = `${error.message}. Waiting ${plural(seconds, 'second')}, as it asks, before trying again.`;
        this.observer.notice({ kind: 'warning', message });
        await sleep(1000 * seconds, undefined, { signal });
      }
      throw error;
    };
    return pRetry(attempt, { ...BACK_OFF, signal });
  }
}

import { hostname } from 'node:os';
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { Problem } from '../../core/failure';
import { describeNetworkError, isCertificateError } from '../../core/network/errors';
import { isLoopback } from '../../core/network/hosts';
import type { Options } from '../../core/options';
import { excerpt } from '../../core/wording/phrases';
import { BadReply, Rejection } from './errors';
import type { RateLimiter } from './rate-limiter';
import { remedyFor, type Reply, Unavailable, withRetries } from './retry';

const MOST_REPLY_BYTES = 64e6;

const REMEDIES: Readonly<Record<number, string>> = {
  401: 'Give its key in RTD_GUARD_API_KEYS, as host=key, or in "Connect a Classifier".',
  402: 'Its credit is used up.',
  403: 'Check that its key may use this model.',
  404: 'Check the URL, the protocol and the served model.',
  405: 'Check the URL and the protocol.',
};

/** JSON to and from one host. Redirects are never followed, because the consent and the key are for this host alone. */
export class Http {
  private readonly dispatcher: Dispatcher;

  constructor(
    private readonly origin: URL,
    private readonly key: string | undefined,
    private readonly options: Options,
    private readonly limiter: RateLimiter,
  ) {
    // Text for this machine must not leave it by way of a proxy. The time-out is our own, and covers the whole reply.
    const limits = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MOST_REPLY_BYTES };
    this.dispatcher = isLoopback(origin) ? new Agent(limits) : new EnvHttpProxyAgent({ ...limits, proxyTunnel: false });
  }

  /** What a server says of itself, or undefined if it has no such route. */
  async describe(url: URL, signal: AbortSignal): Promise<unknown> {
    const { status, body } = await this.exchange(url, undefined, 0, signal);
    return status === 200 ? parseJson(body) : undefined;
  }

  /** @param texts how many the request holds, for the budget. */
  async post(url: URL, json: unknown, texts: number, signal: AbortSignal): Promise<unknown> {
    const reply = await this.exchange(url, JSON.stringify(json), texts, signal);
    const { status, body } = reply;
    if (status < 300) {
      const parsed = parseJson(body);
      if (parsed === undefined) throw new BadReply('the reply is not JSON');
      return parsed;
    }
    if (status === 500 || remedyFor(reply) === 'split') {
      throw new Rejection(status, `the server answered ${this.quote(reply)}`);
    }
    const remedy = status < 400 ? 'Redirects are not followed, so give the final URL.' : (REMEDIES[status] ?? '');
    throw new Problem(`${this.origin.host} answered ${this.quote(reply)}. ${remedy}`.trim());
  }

  private async exchange(url: URL, body: string | undefined, texts: number, signal: AbortSignal): Promise<Reply> {
    const attempt = async (): Promise<Reply> => {
      await this.limiter.admit(texts, signal);
      const reply = await this.send(url, body, signal);
      if (remedyFor(reply) === 'wait') throw new Unavailable(`it answered ${this.quote(reply)}`, reply);
      return reply;
    };
    try {
      return await withRetries(attempt, this.options.retries, (seconds) => this.limiter.obey(seconds), signal);
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      if (error.reply?.status === 500) return error.reply;
      throw new Problem(
        `${this.origin.host} stays unavailable to ${hostname()}: ${error.message}. When it is back, scan again to resume.`,
      );
    }
  }

  private async send(url: URL, body: string | undefined, cancellation: AbortSignal): Promise<Reply> {
    const deadline = AbortSignal.timeout(Math.ceil(1000 * this.options.timeout));
    const signal = AbortSignal.any([cancellation, deadline]);
    try {
      const { dispatcher } = this;
      const response = await request(url, {
        method: body === undefined ? 'GET' : 'POST',
        body,
        headers: this.headers(),
        signal,
        dispatcher,
      });
      return {
        status: response.statusCode,
        headers: response.headers,
        body: this.redacted(await response.body.text()),
      };
    } catch (error) {
      cancellation.throwIfAborted();
      if (deadline.aborted) throw new Unavailable(`no answer within ${this.options.timeout} s`);
      const cause = this.redacted(describeNetworkError(error));
      if (isCertificateError(error)) {
        throw new Problem(`No safe connection can be made to ${this.origin.host}: ${cause}.`);
      }
      throw new Unavailable(cause);
    }
  }

  private headers(): Record<string, string> {
    const { apiKeyHeader } = this.options;
    const headers = { 'content-type': 'application/json', accept: 'application/json' };
    if (this.key === undefined) return headers;
    return {
      ...headers,
      [apiKeyHeader ?? 'authorization']: apiKeyHeader === undefined ? `Bearer ${this.key}` : this.key,
    };
  }

  /** Some servers repeat a key in their errors. One too short to be a secret would match ordinary text. */
  private redacted(text: string): string {
    return this.key !== undefined && this.key.length >= 6 ? text.replaceAll(this.key, '[key]') : text;
  }

  /** Of a Python traceback, bare or inside JSON, only the end names the cause. */
  private quote({ status, body }: Reply): string {
    const text = body.replaceAll('\\n', '\n').trim();
    const cause = text.includes('Traceback') ? text.split('\n').findLast((line) => /\w{3}/.test(line)) : text;
    return cause ? `${status} (${excerpt(cause, 300)})` : String(status);
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

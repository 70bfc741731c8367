import { hostname } from 'node:os';
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { codeOf, messageOf, Problem } from '../core/failure';
import { isLoopback } from '../core/hosts';
import type { Options } from '../core/options';
import { excerpt } from '../core/phrases';
import { BadReply, Rejection } from './faults';
import { secondsToWait, verdictOn } from './retry';
import type { Traffic } from './traffic';

interface Reply {
  readonly status: number;
  readonly headers: Dispatcher.ResponseData['headers'];
  readonly body: string;
}

const LONGEST_WAIT_SECONDS = 300;
const MOST_REPLY_BYTES = 64e6;

const REMEDIES: Readonly<Record<number, string>> = {
  401: 'Give its key in RTD_GUARD_API_KEYS, as host=key, or in "Connect a Classifier".',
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
    private readonly traffic: Traffic,
  ) {
    // Text for this machine must not leave it by way of a proxy. The time-out is our own, and covers the whole reply.
    const limits = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MOST_REPLY_BYTES };
    this.dispatcher = isLoopback(origin) ? new Agent(limits) : new EnvHttpProxyAgent({ ...limits, proxyTunnel: false });
  }

  /** What a server says of itself, or undefined if it has no such route. */
  async describe(url: URL, signal: AbortSignal): Promise<unknown> {
    const { status, body } = await this.withRetries(url, undefined, 0, signal);
    return status === 200 ? parseJson(body) : undefined;
  }

  /** @param texts how many the request holds, for the budget. */
  async post(url: URL, json: unknown, texts: number, signal: AbortSignal): Promise<unknown> {
    const reply = await this.withRetries(url, JSON.stringify(json), texts, signal);
    const { status, body } = reply;
    if (status < 300) {
      const parsed = parseJson(body);
      if (parsed === undefined) throw new BadReply('the reply is not JSON');
      return parsed;
    }
    // A 500 that outlasts a retry is how some servers refuse one text.
    if (status === 500 || verdictOn(status, body) === 'split') {
      throw new Rejection(status, `the server answered ${this.quote(reply)}`);
    }
    const remedy = status < 400 ? 'Redirects are not followed, so give the final URL.' : (REMEDIES[status] ?? '');
    throw new Problem(`${this.origin.host} answered ${this.quote(reply)}. ${remedy}`.trim());
  }

  private async withRetries(url: URL, body: string | undefined, texts: number, signal: AbortSignal): Promise<Reply> {
    for (let attempt = 0; ; attempt++) {
      await this.traffic.admit(texts, signal);
      const reply = await this.send(url, body, signal);
      const isReply = typeof reply !== 'string';
      if (isReply && verdictOn(reply.status, reply.body) !== 'wait') return reply;
      if (isReply && reply.status === 500 && attempt >= Math.min(1, this.options.retries)) return reply;

      const seconds = secondsToWait(attempt, isReply ? reply.headers : undefined);
      if (attempt >= this.options.retries || seconds > LONGEST_WAIT_SECONDS) {
        const cause = isReply ? `it answered ${this.quote(reply)}` : reply;
        throw new Problem(
          `${this.origin.host} stays unavailable to ${hostname()}: ${cause}. When it is back, scan again to resume.`,
        );
      }
      this.traffic.pause(seconds);
    }
  }

  /** Returns why there was no reply, if trying again might bring one. */
  private async send(url: URL, body: string | undefined, cancellation: AbortSignal): Promise<Reply | string> {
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
      if (deadline.aborted) return `no answer within ${this.options.timeout} s`;
      const cause = this.redacted(messageOf(error instanceof AggregateError ? error.errors[0] : error));
      if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(String(codeOf(error)))) {
        throw new Problem(
          `The certificate of ${this.origin.host} is not trusted (${cause}). Name its authority's file in NODE_EXTRA_CA_CERTS, or in the setting rtdGuard.caFile.`,
        );
      }
      return cause;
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

import PQueue from 'p-queue';
import { type Attempt, type Failure, isFailure, Problem } from '../../core/failure';
import type { Options } from '../../core/options';
import { type Query, sidesOf } from '../../core/query';
import { PLAIN_SENTENCES } from '../../core/scoring/models';
import { BadReply, Rejection } from './errors';
import type { Connection, Row } from './protocols/protocol';
import type { RateLimiter } from './rate-limiter';

const TOO_LONG =
  /too (long|large)|must have less than|max\w*[ _](\w+[ _])?(length|tokens)|context[ _](size|length|window)|size of (the )?tensor|sequence length/i;

/** After this many failed requests in a row, a plain sentence tells whether the fault is the texts' or the server's. */
const SUSPICIOUS_RUN = 12;

/** Sends texts in batches, and confines each fault to as few of them as it can. */
export class Batcher {
  /** Why the server is no longer asked. */
  private stoppedBy: Problem | undefined;
  private readonly queue: PQueue;
  private size: number;
  private failuresInARow = 0;

  constructor(
    private readonly connection: Connection,
    private readonly limiter: RateLimiter,
    options: Options,
  ) {
    this.queue = new PQueue({ concurrency: options.concurrency });
    this.size = Math.min(options.batchSize, connection.mostTexts ?? Infinity);
  }

  async rows(texts: readonly Query[], signal: AbortSignal): Promise<Attempt<Row>[]> {
    // The last batch that the budget allows is cut to fit it.
    const affordable = Math.min(texts.length, this.limiter.textsLeft);
    const batches = [texts.slice(0, affordable), texts.slice(affordable)].map((part) =>
      Array.from({ length: Math.ceil(part.length / this.size) }, (_, index) =>
        part.slice(index * this.size, (index + 1) * this.size),
      ),
    );
    const rows: Attempt<Row>[] = [];
    for (const part of batches) {
      rows.push(...(await Promise.all(part.map((batch) => this.queue.add(() => this.attempt(batch, signal))))).flat());
    }
    return rows;
  }

  get isStopped(): boolean {
    return this.stoppedBy !== undefined;
  }

  stop(problem: Problem): void {
    this.stoppedBy ??= problem;
  }

  private async attempt(texts: readonly Query[], signal: AbortSignal): Promise<Attempt<Row>[]> {
    try {
      if (this.stoppedBy) throw this.stoppedBy;
      if (this.failuresInARow >= SUSPICIOUS_RUN) await this.checkServer(signal);
      return await this.ask(texts, signal);
    } catch (error) {
      if (error instanceof Problem) {
        this.stop(error);
        return texts.map(() => ({ reason: error.message.replace(/\.( .*)?$/s, ''), stop: error.message }));
      }
      if (!(error instanceof Rejection || error instanceof BadReply)) throw error;
      this.failuresInARow++;
      return error instanceof Rejection && texts.length > 1
        ? this.split(texts, error, signal)
        : texts.map(() => failureOf(error));
    }
  }

  private async ask(texts: readonly Query[], signal: AbortSignal): Promise<Row[]> {
    // Deleting words can leave nothing, and some servers refuse an empty string.
    const sides = texts.map((query) => sidesOf({ ...query, text: query.text || ' ' }));
    const rows = await this.connection.ask(
      sides.map(([first]) => first),
      signal,
      sides.map(([, second]) => second),
    );
    if (rows.length !== texts.length) {
      throw new BadReply(`the reply has ${rows.length} results for ${texts.length} texts`);
    }
    this.failuresInARow = 0;
    return rows;
  }

  private async split(texts: readonly Query[], { status }: Rejection, signal: AbortSignal): Promise<Attempt<Row>[]> {
    const half = Math.ceil(texts.length / 2);
    const rows = [
      ...(await this.attempt(texts.slice(0, half), signal)),
      ...(await this.attempt(texts.slice(half), signal)),
    ];
    // No text was at fault, so the size was.
    if (status < 500 && !rows.some(isFailure)) this.size = Math.min(this.size, half);
    return rows;
  }

  private async checkServer(signal: AbortSignal): Promise<void> {
    try {
      await this.ask(PLAIN_SENTENCES.slice(0, 1), signal);
    } catch (error) {
      if (!(error instanceof Rejection || error instanceof BadReply)) throw error;
      throw new Problem(
        `The classifier now fails even on a plain sentence: ${error.message}. When it is mended, scan again to resume.`,
      );
    }
  }
}

function failureOf(error: Rejection | BadReply): Failure {
  const isTooLong = error instanceof Rejection && (error.status === 413 || TOO_LONG.test(error.message));
  // By how much is unknown. This much gives two windows.
  return isTooLong ? { reason: error.message, overflow: 1.5 } : { reason: error.message };
}

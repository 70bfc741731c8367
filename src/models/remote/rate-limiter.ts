import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../core/failure';
import type { Observer } from '../../core/observer';
import type { Options } from '../../core/options';
import { duration } from '../../core/wording/phrases';

/** A longer silence would look like a hang. */
const SHOWN_WAIT_SECONDS = 5;

/** Paces the requests to one server, and keeps to the query budget. A repeated request counts again. */
export class RateLimiter {
  private sent = 0;
  private nextAt = 0;

  constructor(
    private readonly options: Pick<Options, 'rateLimit' | 'queryBudget'>,
    private readonly onSend: (texts: number) => void,
    private readonly observer: Observer,
  ) {}

  get textsLeft(): number {
    return (this.options.queryBudget ?? Infinity) - this.sent;
  }

  /** Waits until a request with so many texts may go. */
  async admit(texts: number, signal: AbortSignal): Promise<void> {
    while (performance.now() < this.nextAt) await sleep(this.nextAt - performance.now(), undefined, { signal });
    if (texts > this.textsLeft) {
      throw new Problem(
        `The query budget of ${String(this.options.queryBudget)} texts is spent. Raise it, or scan again to go on.`,
      );
    }
    this.sent += texts;
    this.onSend(texts);
    this.pause(1 / (this.options.rateLimit ?? Infinity));
  }

  /** Holds back every request, and not only the one that was told to wait. */
  obey(seconds: number): void {
    if (seconds >= SHOWN_WAIT_SECONDS && performance.now() >= this.nextAt) {
      this.observer.notice({
        kind: 'warning',
        message: `The classifier's server asks for a wait of ${duration(seconds)}.`,
      });
    }
    this.pause(seconds);
  }

  private pause(seconds: number): void {
    this.nextAt = Math.max(this.nextAt, performance.now() + 1000 * seconds);
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../core/failure';
import type { Options } from '../core/options';

/** Paces the requests to one server, and keeps to the query budget. A repeated request counts again. */
export class Traffic {
  private sent = 0;
  private nextAt = 0;

  constructor(
    private readonly options: Pick<Options, 'rateLimit' | 'queryBudget'>,
    private readonly onSend: (texts: number) => void,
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
  pause(seconds: number): void {
    this.nextAt = Math.max(this.nextAt, performance.now() + 1000 * seconds);
  }
}

/** What to do about a request that failed. */
import pRetry from 'p-retry';
import { LONGEST_WAIT_SECONDS, secondsAskedBy } from '../../core/network/retry-after';

export interface Reply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: string;
}

/** About half a second, which doubles up to eight. */
const BACK_OFF = { minTimeout: 375, randomize: true, maxTimeout: 8000 };

/** The server is busy, down or silent, which may pass. */
export class Unavailable extends Error {
  constructor(
    cause: string,
    readonly reply?: Reply,
  ) {
    super(cause);
  }
}

export function remedyFor({ status, body }: Reply): 'wait' | 'split' | 'stop' {
  if (status === 429) return body.includes('insufficient_quota') ? 'stop' : 'wait';
  if ([408, 409].includes(status) || status >= 500) return status === 501 ? 'stop' : 'wait';
  return [400, 413, 422, 424].includes(status) ? 'split' : 'stop';
}

/** @param pause is told of a wait that the server names, which is for every request and not only this one. */
export function withRetries(
  send: () => Promise<Reply>,
  retries: number,
  pause: (seconds: number) => void,
  signal: AbortSignal,
): Promise<Reply> {
  const shouldRetry = ({ error, attemptNumber }: { error: Error; attemptNumber: number }): boolean => {
    if (!(error instanceof Unavailable)) return false;
    const { reply } = error;
    const seconds = reply ? secondsAskedBy(reply.status, (name) => reply.headers[name]?.toString()) : 0;
    // A 500 that outlasts one retry is how some servers refuse one text.
    if (seconds > LONGEST_WAIT_SECONDS || (reply?.status === 500 && attemptNumber > 1)) return false;
    pause(seconds);
    return true;
  };
  return pRetry(send, { ...BACK_OFF, retries, shouldRetry, signal });
}

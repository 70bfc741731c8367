import pRetry from 'p-retry';
import { lock } from 'proper-lockfile';
import { codeOf } from '../core/failure';

// Node ignores this signal, so that a write past a file-size limit fails with an error. The exit hook of
// proper-lockfile would make it end the process without a word, unless something else listens.
process.on('SIGXFSZ', () => undefined);

/** The lock of a killed process lapses after `stale`. One that is lost, as after a laptop's sleep, harms no caller. */
const LOCKING = { realpath: false, stale: 5000, onCompromised: () => undefined };

/** Windows says EPERM of a lock that its holder is just removing. */
const HELD: readonly unknown[] = process.platform === 'win32' ? ['ELOCKED', 'EPERM'] : ['ELOCKED'];

/** Waits while another process holds it, and for nothing else: no wait cures a read-only disk. Gives its release. */
export async function waitForLock(
  path: string,
  until: { readonly signal?: AbortSignal; readonly maxRetryTime?: number },
): Promise<() => Promise<void>> {
  const release = await pRetry(() => lock(path, LOCKING), {
    ...until,
    retries: Infinity,
    minTimeout: 10,
    maxTimeout: 100,
    randomize: true,
    shouldRetry: ({ error }) => HELD.includes(codeOf(error)),
  });
  return () => release().catch(() => undefined);
}

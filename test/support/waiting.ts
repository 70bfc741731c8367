import { setTimeout as sleep } from 'node:timers/promises';

/** The first truthy result. */
export async function until<T>(
  what: string,
  look: () => T | PromiseLike<T>,
  timeoutMs = 50_000,
): Promise<Exclude<NonNullable<T>, false>> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(25)) {
    const result = await look();
    if (result) return result as Exclude<NonNullable<T>, false>;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

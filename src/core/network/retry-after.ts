/** No server is waited for longer than this at a time. */
export const LONGEST_WAIT_SECONDS = 300;

/** How long a reply asks us to wait, in any of the ways that servers have. 0 if it does not. */
export function secondsAskedBy(status: number, headerOf: (name: string) => string | null | undefined): number {
  const header = (name: string): string => headerOf(name) ?? 'none';
  const asked = [
    Number(header('retry-after-ms')) / 1000,
    Number(header('retry-after')),
    Math.ceil((Date.parse(header('retry-after')) - Date.now()) / 1000),
    // RateLimit comes with every reply, and tells when the quota renews. Only a 429 has to wait for that.
    status === 429 ? Number(/\bt=(\d+)/.exec(header('ratelimit'))?.[1]) : NaN,
  ];
  return asked.find((seconds) => seconds >= 0) ?? 0;
}

/** What to do about a request that failed. */
type Headers = Readonly<Record<string, string | string[] | undefined>>;

export type Verdict = 'wait' | 'split' | 'stop';

export function verdictOn(status: number, body: string): Verdict {
  if (status === 429) return body.includes('insufficient_quota') ? 'stop' : 'wait';
  if ([408, 409].includes(status) || status >= 500) return status === 501 ? 'stop' : 'wait';
  return [400, 413, 422, 424].includes(status) ? 'split' : 'stop';
}

/** What the server asks for, or else half a second that doubles up to eight, less some jitter. */
export function secondsToWait(attempt: number, headers: Headers = {}): number {
  const header = (name: string): string => String(headers[name] ?? NaN);
  const asked = [
    Number(header('retry-after-ms')) / 1000,
    Number(header('retry-after')),
    (Date.parse(header('retry-after')) - Date.now()) / 1000,
    Number(/\bt=(\d+)/.exec(header('ratelimit'))?.[1]),
  ].find((seconds) => seconds >= 0);
  return asked ?? Math.min(8, 0.5 * 2 ** attempt) * (1 - Math.random() / 4);
}

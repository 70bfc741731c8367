import { Problem } from '../failure';

export function isRemote(victim: string): boolean {
  return /^https?:\/\//i.test(victim);
}

export function urlOf(victim: string): URL {
  if (!URL.canParse(victim)) throw new Problem("The classifier's URL is malformed.");
  const url = new URL(victim);
  if (url.username !== '' || url.password !== '') {
    throw new Problem(
      `The URL of ${url.host} holds a password. Keys belong in RTD_GUARD_API_KEYS, or in the editor's secret storage.`,
    );
  }
  return url;
}

/** Consents and keys name a host, with a port or for all of its ports. */
export function namesHost(name: string, url: URL): boolean {
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return [url.hostname, `${url.hostname}:${port}`].includes(name.trim().toLowerCase());
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

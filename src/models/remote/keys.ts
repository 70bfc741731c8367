import { namesHost } from '../../core/network/hosts';

/** RTD_GUARD_API_KEYS is a list of host=key, parted by commas or spaces. A key goes to its own host only. */
export function keyInEnvironment(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const pairs = (env.RTD_GUARD_API_KEYS ?? '').matchAll(/([^\s,=]+)=([^\s,]+)/g);
  return [...pairs].find(([, host = '']) => namesHost(host, url))?.[2];
}

import { declared, Problem } from '../../core/failure';
import { isLoopback } from '../../core/network/hosts';
import type { Options } from '../../core/options';
import type { Victim } from '../../core/scoring/models';
import { Http } from './http';
import { type OutsideParts, outsideVictim } from './outside-victim';
import { PROTOCOLS } from './protocols';
import { RateLimiter } from './rate-limiter';

export interface RemoteParts extends OutsideParts {
  readonly key: string | undefined;
}

/** A classifier behind a URL. The caller has the user's consent for its host. */
export async function connect(url: URL, options: Options, parts: RemoteParts, opening: AbortSignal): Promise<Victim> {
  const { protocol } = options;
  if (protocol === undefined) {
    throw new Problem(`A classifier behind a URL needs the "protocol" option: ${Object.keys(PROTOCOLS).join(', ')}.`);
  }
  if (url.protocol === 'http:' && !isLoopback(url)) {
    parts.observer.notice({
      kind: 'warning',
      message: `What is sent to ${url.host} is not encrypted. Prefer an https URL.`,
    });
  }
  const address = url.origin + url.pathname; // A query may hold a key.
  const limiter = new RateLimiter(options, parts.onQueries, parts.observer);
  const connection = await declared(PROTOCOLS[protocol]).connect(
    { url, options, http: new Http(url, parts.key, options, limiter) },
    opening,
  );
  const remedy =
    protocol === 'json' ? 'Put "{{pair}}" or "{{pairs}}" in the request template' : 'Use the "json" protocol';
  const endpoint = {
    ...{ address, connection, limiter },
    identity: [url.href, connection.model],
    fault: `${address} does not work with the protocol "${protocol}"`,
    noPairs: `The protocol "${protocol}" cannot send a pair of texts. ${remedy}, or name one text in the "field" option.`,
  };
  return outsideVictim(endpoint, options, parts, opening);
}

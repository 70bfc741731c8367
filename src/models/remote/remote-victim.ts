import { andThen, type Attempt, declared, isFailure, mapSuccess, Problem } from '../../core/failure';
import { isLoopback } from '../../core/network/hosts';
import type { Observer } from '../../core/observer';
import { ENDPOINT_OPTIONS, type Options } from '../../core/options';
import { PLAIN_SENTENCES, type Victim } from '../../core/scoring/models';
import type { Prediction } from '../../core/scoring/prediction';
import { Batcher } from './batcher';
import { Classes } from './classes';
import { BadReply } from './errors';
import { type FingerprintStore, recognise } from './fingerprint';
import { Http } from './http';
import { PROTOCOLS } from './protocols';
import type { Row } from './protocols/protocol';
import { RateLimiter } from './rate-limiter';
import { specialTokensFor, withinLimit } from './tokenizer-guesses';

export interface RemoteParts {
  readonly key: string | undefined;
  readonly fingerprints: FingerprintStore;
  readonly observer: Observer;
  readonly onQueries: (count: number) => void;
  /** How often the model is checked for having been replaced. */
  readonly recheckMs?: number;
}

/** A classifier behind a URL. The caller has the user's consent for its host. */
export async function connect(url: URL, options: Options, parts: RemoteParts, opening: AbortSignal): Promise<Victim> {
  const { protocol } = options;
  if (protocol === undefined) {
    throw new Problem(`A victim behind a URL needs the "protocol" option: ${Object.keys(PROTOCOLS).join(', ')}.`);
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
  const batcher = new Batcher(connection, limiter, options);

  /** A fault on our own plain sentences is the server's or the set-up's, and so no use going on with. */
  const required = <T extends object>(attempt: Attempt<T>): T => {
    if (!isFailure(attempt)) return attempt;
    throw new Problem(attempt.stop ?? `${address} does not work with the protocol "${protocol}": ${attempt.reason}.`);
  };
  const plainRows = async (signal: AbortSignal): Promise<Row[]> =>
    (await batcher.rows(PLAIN_SENTENCES, signal)).map(required<Row>);
  const firstRows = await plainRows(opening);
  const classes = required(checked(() => new Classes(firstRows, connection, options)));
  const read = (row: Row): Attempt<Prediction> => checked(() => classes.predictionOf(row));
  const answersIn = (rows: readonly Row[]): Prediction[] => rows.map(read).map(required<Prediction>);

  const endpoint = JSON.stringify([url.href, connection.model, ENDPOINT_OPTIONS.map((key) => options[key])]);
  let fingerprint = parts.fingerprints.recall(endpoint);
  let identifiedAt = 0;
  const identify = async (rows: readonly Row[], signal: AbortSignal): Promise<string> => {
    fingerprint = await recognise(fingerprint, answersIn(rows), async () => answersIn(await plainRows(signal)));
    parts.fingerprints.store(endpoint, fingerprint);
    identifiedAt = performance.now();
    return fingerprint.id;
  };
  const id = await identify(firstRows, opening);
  const recheck = async (signal: AbortSignal): Promise<void> => {
    try {
      if ((await identify(await plainRows(signal), signal)) === id) return;
      batcher.stop(new Problem(`The model behind ${address} has been replaced. Scan again to start afresh.`));
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      batcher.stop(error);
    }
  };

  const mostTokens = options.maxLength ?? connection.mostTokens;
  const maskToken = options.maskToken ?? (/roberta/i.test(connection.model ?? '') ? '<mask>' : undefined);
  return {
    name: `${address}@${id}`,
    fingerprint,
    classOrder: classes.order,
    ...specialTokensFor(maskToken),

    async predict(queries, signal) {
      if (!connection.takesPairs && queries.some(({ pair }) => pair)) throw noPairs(protocol);
      if (performance.now() - identifiedAt >= (parts.recheckMs ?? 60_000)) await recheck(signal);
      const measured = queries.map((query) => withinLimit(query, mostTokens));
      const rows = await andThen(measured, (batch) => batcher.rows(batch, signal));
      return rows.map((row) => mapSuccess(row, read));
    },
  };
}

function noPairs(protocol: string): Problem {
  const remedy =
    protocol === 'json' ? 'Put "{{pair}}" or "{{pairs}}" in the request template' : 'Use the "json" protocol';
  return new Problem(
    `The protocol "${protocol}" cannot send a pair of texts. ${remedy}, or name one text in the "field" option.`,
  );
}

function checked<T extends object>(read: () => T): Attempt<T> {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadReply) return { reason: error.message };
    throw error;
  }
}

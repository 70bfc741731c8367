/** What a server and a Python function share: batches, classes, and being known by their answers. */

import { andThen, type Attempt, isFailure, mapSuccess, Problem } from '../../core/failure';
import type { Notice, Observer } from '../../core/observer';
import { ENDPOINT_OPTIONS, type Options } from '../../core/options';
import { queriesOf } from '../../core/query';
import { PLAIN_SENTENCES, type Victim } from '../../core/scoring/models';
import type { Prediction } from '../../core/scoring/prediction';
import { Batcher } from './batcher';
import { Classes } from './classes';
import { BadReply } from './errors';
import { type FingerprintStore, recognise } from './fingerprint';
import { type Habits, habitsOf } from './habits';
import type { Connection, Row } from './protocols/protocol';
import { RateLimiter } from './rate-limiter';
import { specialTokensFor, USUAL_LIMIT, USUAL_MASK, withinLimit } from './tokenizer-guesses';

export interface OutsideParts {
  readonly fingerprints: FingerprintStore;
  readonly observer: Observer;
  readonly onQueries: (count: number) => void;
  /** How often the model is checked for having been replaced. */
  readonly recheckMs?: number;
}

export interface Endpoint {
  /** What the victim's name starts with. */
  readonly address: string;
  /** All else that tells it from another, besides the options. It may be secret. */
  readonly identity: readonly (string | undefined)[];
  readonly connection: Connection;
  readonly limiter: RateLimiter;
  /** The start of the message if it fails on plain sentences, and the message if it is given pairs and takes none. */
  readonly fault: string;
  readonly noPairs: string;
}

export async function outsideVictim(
  { address, identity, connection, limiter, fault, noPairs }: Endpoint,
  options: Options,
  parts: OutsideParts,
  opening: AbortSignal,
): Promise<Victim> {
  const batcher = new Batcher(connection, limiter, options);

  /** A fault on our own plain sentences is the server's or the set-up's, and so no use going on with. */
  const required = <T extends object>(attempt: Attempt<T>): T => {
    if (!isFailure(attempt)) return attempt;
    throw new Problem(attempt.stop ?? `${fault}: ${attempt.reason}.`);
  };
  const plainRows = async (signal: AbortSignal): Promise<Row[]> =>
    (await batcher.rows(PLAIN_SENTENCES, signal)).map(required<Row>);
  const firstRows = await plainRows(opening);
  const classes = required(checked(() => new Classes(firstRows, connection, options)));
  const read = (row: Row): Attempt<Prediction> => checked(() => classes.predictionOf(row));
  const answersIn = (rows: readonly Row[]): Prediction[] => rows.map(read).map(required<Prediction>);

  const endpoint = JSON.stringify([...identity, ENDPOINT_OPTIONS.map((key) => options[key])]);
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

  const assumed = {
    maskToken: options.maskToken ?? (/roberta/i.test(connection.model ?? '') ? '<mask>' : USUAL_MASK),
    mostTokens: options.maxLength ?? connection.mostTokens ?? USUAL_LIMIT,
  };
  const ask = async (texts: readonly string[]): Promise<Attempt<Prediction>[]> =>
    (await batcher.rows(queriesOf(texts), opening)).map((row) => mapSuccess(row, read));
  const habits = fingerprint?.habits ?? (await habitsOf(ask, assumed.mostTokens));
  if (fingerprint && !batcher.isStopped) parts.fingerprints.store(endpoint, (fingerprint = { ...fingerprint, habits }));
  for (const notice of surprisesIn(habits, assumed, options)) parts.observer.notice(notice);

  const mostTokens = habits.mostTokens ?? assumed.mostTokens;
  const maskToken = options.maskToken ?? habits.maskToken ?? assumed.maskToken;
  return {
    name: `${address}@${id}`,
    fingerprint,
    classOrder: classes.order,
    ...specialTokensFor(maskToken),
    lacksMask: options.maskToken === undefined && habits.maskToken === null,

    async predict(queries, signal) {
      if (!connection.takesPairs && queries.some(({ pair }) => pair)) throw new Problem(noPairs);
      if (performance.now() - identifiedAt >= (parts.recheckMs ?? 60_000)) await recheck(signal);
      const measured = queries.map((query) => withinLimit(query, mostTokens, maskToken));
      const rows = await andThen(measured, (batch) => batcher.rows(batch, signal));
      return rows.map((row) => mapSuccess(row, read));
    },
  };
}

/** A mask that the user has named stands, and a limit does not: what is cut off would pass as clear. */
function* surprisesIn(
  habits: Habits,
  assumed: Required<Habits>,
  { maskToken: named }: Options,
): Generator<Notice, void> {
  const { maskToken, mostTokens } = habits;
  if (mostTokens !== undefined) {
    const message = `The classifier cuts a text of ${assumed.mostTokens} tokens without saying so. It is sent parts of at most ${mostTokens}.`;
    yield { kind: 'warning', message };
  }
  if (maskToken === undefined || maskToken === assumed.maskToken) return;
  const finding = `The classifier ${maskToken === null ? 'reads a mask as ordinary text' : `knows ${maskToken} as its mask`}`;
  yield named === undefined
    ? { kind: 'info', message: `${finding}, so ${maskToken === null ? 'suspect words are deleted' : 'that is used'}.` }
    : { kind: 'warning', message: `${finding}. Check the "maskToken" option, which says ${named}.` };
}

function checked<T extends object>(read: () => T): Attempt<T> {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadReply) return { reason: error.message };
    throw error;
  }
}

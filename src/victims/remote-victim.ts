import { andThen, type Attempt, isFailure, mapSuccess, Problem } from '../core/failure';
import { isLoopback } from '../core/hosts';
import { PLAIN_SENTENCES, type Prediction, type Victim } from '../core/models';
import type { Observer } from '../core/observer';
import { ENDPOINT_OPTIONS, type Options, PROTOCOL_NAMES } from '../core/options';
import { Batcher } from './batcher';
import { Classes } from './classes';
import { BadReply } from './faults';
import { type FingerprintStore, identify, matches } from './fingerprint';
import { Http } from './http';
import type { Row } from './protocol';
import { PROTOCOLS } from './protocols/index';
import { Traffic } from './traffic';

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
  if (options.protocol === undefined)
    throw new Problem(`A victim behind a URL needs the "protocol" option: ${PROTOCOL_NAMES.join(', ')}.`);
  if (url.protocol === 'http:' && !isLoopback(url)) {
    parts.observer.notice({
      kind: 'warning',
      message: `What is sent to ${url.host} is not encrypted. Prefer an https URL.`,
    });
  }
  const address = url.origin + url.pathname; // A query may hold a key.
  const traffic = new Traffic(options, parts.onQueries);
  const connection = await PROTOCOLS[options.protocol](
    { url, options, http: new Http(url, parts.key, options, traffic) },
    opening,
  );
  const batcher = new Batcher(connection, traffic, options);

  const askPlainSentences = async <T>(signal: AbortSignal, read: (rows: Row[]) => T): Promise<T> => {
    const rows = await batcher.rows(PLAIN_SENTENCES, signal);
    if (batcher.stoppedBy) throw batcher.stoppedBy;
    const result = rows.find(isFailure) ?? checked(() => ({ value: read(rows as Row[]) }));
    if (isFailure(result))
      throw new Problem(`${address} does not work as a ${String(options.protocol)} victim: ${result.reason}.`);
    return result.value;
  };
  const { classes, answers } = await askPlainSentences(opening, (rows) => {
    const learnt = new Classes(rows, connection, options);
    return { classes: learnt, answers: rows.map((row) => learnt.predictionOf(row)) };
  });
  const endpoint = JSON.stringify([url.href, connection.model, ENDPOINT_OPTIONS.map((key) => options[key])]);
  const fingerprint = identify(endpoint, answers, parts.fingerprints);
  let checkedAt = performance.now();

  const mostTokens = options.maxLength ?? connection.mostTokens ?? 512;
  const maskToken = options.maskToken ?? (/roberta/i.test(connection.model ?? '') ? '<mask>' : '[MASK]');
  return {
    name: `${address}@${fingerprint.id}`,
    maskToken,
    unknownToken: maskToken === '<mask>' ? '<unk>' : '[UNK]',

    async predict(texts, signal) {
      const measured = texts.map((text): Attempt<{ text: string }> => {
        const overflow = estimateTokens(text) / mostTokens;
        return overflow > 1
          ? { reason: `the text may be longer than the victim's ${mostTokens} tokens`, overflow }
          : { text };
      });
      const rows = await andThen(measured, (batch) =>
        batcher.rows(
          batch.map(({ text }) => text),
          signal,
        ),
      );
      return rows.map((attempt) =>
        mapSuccess(attempt, (row): Attempt<Prediction> => checked(() => classes.predictionOf(row))),
      );
    },

    async ensureAvailable(signal) {
      if (!batcher.stoppedBy && performance.now() - checkedAt >= (parts.recheckMs ?? 60_000)) {
        const now = await askPlainSentences(signal, (rows) => rows.map((row) => classes.predictionOf(row)));
        checkedAt = performance.now();
        if (!matches(fingerprint, now)) {
          identify(endpoint, now, parts.fingerprints);
          batcher.stoppedBy = new Problem(
            `The model behind ${address} has been replaced, or does not repeat its answers. Scan again to start afresh.`,
          );
        }
      }
      if (batcher.stoppedBy) throw batcher.stoppedBy;
    },
  };
}

function checked<T extends object>(read: () => T): Attempt<T> {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadReply) return { reason: error.message };
    throw error;
  }
}

/**
 * We do not have the server's tokenizer, and some servers truncate without a word, so this errs on the long side: a
 * token for every four Latin letters or two digits, and for each other character.
 */
function estimateTokens(text: string): number {
  return 2 + (text.match(/\[MASK\]|<mask>|[a-z]{1,4}|\d{1,2}|\S/giu)?.length ?? 0);
}

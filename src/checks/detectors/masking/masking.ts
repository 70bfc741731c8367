/** What the masking detectors share: mask the suspect tokens of each window, and compare the victim's two answers. */
import { andThen, type Attempt, declared, isFailure, itemAt, mapSuccess } from '../../../core/failure';
import { merged } from '../../../core/merged';
import { withText } from '../../../core/query';
import { type Detector, type Evidence, type Grounds, type Masking, readingIn } from '../../../core/scoring/detector';
import type { Discriminator, Token, Victim } from '../../../core/scoring/models';
import type { Prediction } from '../../../core/scoring/prediction';
import { applyEdits, shifted, type Span, textOf } from '../../../core/span';
import { ALLOWED, withAllowed } from '../allowed-words';
import {
  examiningBy,
  type Observation,
  type Observe,
  scoreAmong,
  type Window,
  type WindowDetector,
} from '../observations';
import type { Intervention } from './interventions';

export interface MaskingParts {
  readonly discriminator: Discriminator;
  readonly victim: Victim;
  readonly intervention: Intervention;
}

/** All that a score is made from. The tokens' spans are those of the text that comes with it. */
export interface Comparison extends Omit<Masking, 'maskedText'>, Pick<Evidence, 'restoration' | 'refilling'> {
  readonly text: string;
  readonly before: Prediction;
}

/** Where the detectors differ. */
export interface Method
  extends Pick<Detector, 'name' | 'defaultThreshold' | 'scale' | 'settings'>, Pick<Observation, 'windowPenalty'> {
  /** The tokens to mask, in any order. */
  readonly choose: (text: string, tokens: readonly Token[]) => Token[];
  /** What one mask takes the place of. */
  spansOf(suspects: readonly Token[]): Span[];
  score(comparison: Comparison): number;
  readonly groundsOf?: (comparison: Comparison) => Grounds;
  scoreGiven?(comparison: Comparison & Pick<Evidence, 'score'>, isContradicted: boolean, trueClass: string): number;
}

type Rated = Window & Pick<Masking, 'tokens'>;
type Masked = Rated & Pick<Masking, 'suspects' | 'maskedText'>;

export function maskingDetector(method: Method, { discriminator, victim, intervention }: MaskingParts): WindowDetector {
  const { name, defaultThreshold, scale, windowPenalty } = method;

  async function mask<T extends Pick<Comparison, 'text' | 'suspects'>>(
    batch: readonly T[],
    signal: AbortSignal,
  ): Promise<Attempt<T & Pick<Masking, 'maskedText'>>[]> {
    const gapped = batch.map(({ text, suspects }) => ({ text, spans: method.spansOf(suspects) }));
    const edits = await intervention.edits(gapped, signal);
    return batch.map((item, index) =>
      mapSuccess(itemAt(edits, index), (changes) => merged(item, { maskedText: applyEdits(item.text, changes) })),
    );
  }

  /** Both queries go to the victim together, which suits a server. */
  async function compare(batch: readonly Masked[], signal: AbortSignal): Promise<Attempt<Observation>[]> {
    const queries = batch.flatMap((window) => [
      ...(window.before ? [] : [window]),
      withText(window, window.maskedText),
    ]);
    const answers = await victim.predict(queries, signal);
    let taken = 0;
    return batch.map(({ text, tokens, suspects, maskedText, before: known }) => {
      const [before, after] = [known ?? itemAt(answers, taken++), itemAt(answers, taken++)];
      if (isFailure(before)) return before;
      if (isFailure(after)) return after;
      const masking = { tokens, suspects, maskedText, after };
      const score = method.score({ text, before, ...masking });
      return { score, windowPenalty, before, masking, queries: known ? 1 : 2 };
    });
  }

  const observe: Observe = async (windows, signal) => {
    const rated = await withTokens(windows, discriminator, signal);
    const masked = await andThen(rated, (batch) =>
      mask(
        batch.map((window) => merged(window, { suspects: suspectsIn(window, method) })),
        signal,
      ),
    );
    return andThen(masked, (batch) => compare(batch, signal));
  };

  return {
    ...{ name, defaultThreshold, scale, observe },
    settings: `${method.settings}, ${intervention.identity}`,
    examine: examiningBy(observe),

    async probe(query, evidence, suspects, signal) {
      const [{ text }, { window, windowCount }] = [query, evidence];
      const chosen = { text: textOf(text, window), suspects: suspects.map((token) => shifted(token, -window.start)) };
      const masked = itemAt(await mask([chosen], signal), 0);
      if (isFailure(masked)) return masked;
      return mapSuccess(itemAt(await victim.predict([withText(query, masked.maskedText)], signal), 0), (after) => {
        const { tokens } = declared(readingIn(evidence));
        const comparison = { ...evidence, text, before: declared(evidence.before), tokens, suspects, after };
        const maskedText = applyEdits(text, [{ ...window, replacement: masked.maskedText }]);
        const score = scoreAmong(windowCount, { score: method.score(comparison), windowPenalty });
        const masking = { tokens, suspects, maskedText, after };
        return { ...evidence, score, grounds: method.groundsOf?.(comparison), reading: undefined, masking };
      });
    },

    scoreGiven(text, evidence, trueClass) {
      const comparison = {
        ...declared(evidence.masking),
        text,
        before: declared(evidence.before),
        score: evidence.score,
      };
      const isContradicted = (evidence.overall ?? comparison.before).label !== trueClass;
      return method.scoreGiven?.(comparison, isContradicted, trueClass) ?? evidence.score;
    },
  };
}

export function suspectsIn({ text, tokens }: Rated, { choose }: Pick<Method, 'choose'>): Token[] {
  return choose(text, tokens)
    .filter(({ logOdds }) => logOdds !== ALLOWED)
    .sort((a, b) => a.start - b.start);
}

/** Has the discriminator read the windows, unless an earlier stage of a cascade did. */
export async function withTokens(
  windows: readonly Window[],
  discriminator: Discriminator,
  signal: AbortSignal,
): Promise<Attempt<Rated>[]> {
  const unread = windows.flatMap(({ text, tokens }) => (tokens ? [] : [text]));
  const read = unread.length > 0 ? await discriminator.score(unread, signal) : [];
  let taken = 0;
  return windows.map((window) =>
    window.tokens
      ? { ...window, tokens: window.tokens }
      : mapSuccess(itemAt(read, taken++), (tokens): Attempt<Rated> =>
          tokens.length > 0
            ? merged(window, { tokens: withAllowed(tokens, window) })
            : { reason: 'the text holds nothing that the discriminator can read' },
        ),
  );
}

/** What `rtd-guard` and `rtd-plus` share: mask the suspect tokens of each window, and ask the victim twice. */
import { sum } from 'd3-array';
import type { Detector, Evidence, Keeper, Masking, Scale, Shortcut } from '../core/detector';
import { andThen, type Attempt, isFailure, itemAt, mapSuccess } from '../core/failure';
import type { Discriminator, Token, Victim } from '../core/models';
import type { Prediction } from '../core/prediction';
import { type Query, withText } from '../core/query';
import { applyEdits, shifted, type Span, textOf } from '../core/span';
import { ALLOWED, withAllowed } from './allowed-words';
import type { Intervention } from './interventions';
import { inWindows, mostSuspect } from './windows';

export interface MaskingParts {
  readonly discriminator: Discriminator;
  readonly victim: Victim;
  readonly intervention: Intervention;
}

/** One window's part of the evidence. The tokens' spans are those of the text that comes with it. */
export interface Trial extends Omit<Masking, 'maskedText'> {
  readonly text: string;
  readonly before: Prediction;
  readonly windowCount: number;
}

/** Where the two detectors differ. */
export interface Method extends Pick<Detector, 'name' | 'defaultThreshold' | 'scale' | 'settings'> {
  /** The tokens to mask, in any order. */
  choose(text: string, tokens: readonly Token[]): Token[];
  /** What one mask takes the place of. */
  spansOf(suspects: readonly Token[]): Span[];
  score(trial: Trial): number;
  scoreGiven?(trial: Trial & Pick<Evidence, 'score'>, isContradicted: boolean, trueClass: string): number;
  /** Each estimates the score of a window that needs no further step, and is undefined for any other. */
  readonly shortcuts?: {
    readonly afterAnswer: (before: Prediction) => number | undefined;
    readonly afterWords: (trial: Pick<Trial, 'text' | 'tokens' | 'before'>) => number | undefined;
  };
}

export class MaskingDetector implements Detector {
  readonly name: string;
  readonly defaultThreshold: number;
  readonly scale: Scale;
  readonly settings: string;
  readonly clearsEarly: boolean;

  constructor(
    private readonly method: Method,
    private readonly parts: MaskingParts,
  ) {
    this.name = method.name;
    this.defaultThreshold = method.defaultThreshold;
    this.scale = method.scale;
    this.settings = `${method.settings}, ${parts.intervention.identity}`;
    this.clearsEarly = method.shortcuts !== undefined;
  }

  async examine(queries: readonly Query[], signal: AbortSignal, keep?: Keeper): Promise<Attempt<Evidence>[]> {
    const { shortcuts } = this.method;
    const examineWindows = (windows: readonly Query[]): Promise<Attempt<Asked | Cleared>[]> =>
      shortcuts ? this.byShortcuts(windows, shortcuts, signal) : this.inFull(windows, signal);
    const outcomes = await inWindows(queries, examineWindows, keep);
    return outcomes.map((outcome, index) =>
      mapSuccess(outcome, (windows): Evidence => {
        const { found, result } = mostSuspect(windows, (asked) =>
          'shortcut' in asked ? asked.score : this.method.score({ ...asked, windowCount: windows.length }),
        );
        const sent = sum(windows, (window) => ('shortcut' in window.result ? 1 : 2));
        if ('shortcut' in result) return { ...found, queries: sent, shortcut: result.shortcut };
        const inPassage = (tokens: readonly Token[]): Token[] =>
          tokens.map((token) => shifted(token, found.window.start));
        const masking = {
          tokens: inPassage(result.tokens),
          suspects: inPassage(result.suspects),
          maskedText: applyEdits(itemAt(queries, index).text, [{ ...found.window, replacement: result.maskedText }]),
          after: result.after,
        };
        return { ...found, queries: sent, masking };
      }),
    );
  }

  async probe(
    query: Query,
    evidence: Evidence,
    suspects: readonly Token[],
    signal: AbortSignal,
  ): Promise<Attempt<Evidence>> {
    const [{ text }, { window }] = [query, evidence];
    const chosen = { text: textOf(text, window), suspects: suspects.map((token) => shifted(token, -window.start)) };
    const masked = itemAt(await this.intervene([chosen], signal), 0);
    if (isFailure(masked)) return masked;
    const answers = await this.parts.victim.predict([withText(query, masked.maskedText)], signal);
    return mapSuccess(itemAt(answers, 0), (after) => {
      const trial = { ...trialIn(text, evidence), suspects, after };
      const maskedText = applyEdits(text, [{ ...window, replacement: masked.maskedText }]);
      return {
        ...evidence,
        score: this.method.score(trial),
        masking: { tokens: trial.tokens, suspects, maskedText, after },
      };
    });
  }

  scoreGiven(text: string, evidence: Evidence, trueClass: string): number {
    const trial = { ...trialIn(text, evidence), score: evidence.score };
    const isContradicted = (evidence.overall ?? trial.before).label !== trueClass;
    return this.method.scoreGiven?.(trial, isContradicted, trueClass) ?? evidence.score;
  }

  /** Both queries go to the victim together, which suits a server. */
  private async inFull(windows: readonly Query[], signal: AbortSignal): Promise<Attempt<Asked>[]> {
    const located = await this.locate(windows, signal);
    const masked = await andThen(located, (batch) => this.intervene(batch, signal));
    return andThen(masked, (batch) => this.askTwice(batch, signal));
  }

  /** The same steps with the victim's answer first, and each for only the windows that the last one left in doubt. */
  private async byShortcuts(
    windows: readonly Query[],
    { afterAnswer, afterWords }: NonNullable<Method['shortcuts']>,
    signal: AbortSignal,
  ): Promise<Attempt<Asked | Cleared>[]> {
    const { victim } = this.parts;
    const answered = (await victim.predict(windows, signal)).map((answer, index) =>
      mapSuccess(answer, (before) => ({ ...itemAt(windows, index), before })),
    );
    return unlessCleared(
      answered,
      'sure-victim',
      ({ before }) => afterAnswer(before),
      async (unsure) => {
        const located = (await this.locate(unsure, signal)).map((attempt, index) =>
          mapSuccess(attempt, (found) => ({ ...found, before: itemAt(unsure, index).before })),
        );
        return unlessCleared(located, 'plain-words', afterWords, async (odd) =>
          andThen(await this.intervene(odd, signal), async (batch) => {
            const answers = await victim.predict(
              batch.map((item) => withText(item, item.maskedText)),
              signal,
            );
            return batch.map((item, index) => mapSuccess(itemAt(answers, index), (after) => ({ ...item, after })));
          }),
        );
      },
    );
  }

  private async locate(queries: readonly Query[], signal: AbortSignal): Promise<Attempt<Located>[]> {
    const scored = await this.parts.discriminator.score(
      queries.map(({ text }) => text),
      signal,
    );
    return scored.map((attempt, index) =>
      mapSuccess(attempt, (rated): Attempt<Located> => {
        if (rated.length === 0) return { reason: 'the text holds nothing that the discriminator can read' };
        const { text, pair, source } = itemAt(queries, index);
        const tokens = withAllowed(rated, itemAt(queries, index));
        const chosen = this.method.choose(text, tokens).filter(({ logOdds }) => logOdds !== ALLOWED);
        return { text, pair, source, tokens, suspects: chosen.sort((a, b) => a.start - b.start) };
      }),
    );
  }

  private async intervene<T extends Omit<Located, 'tokens'>>(
    batch: readonly T[],
    signal: AbortSignal,
  ): Promise<Attempt<T & { maskedText: string }>[]> {
    const gapped = batch.map(({ text, suspects }) => ({ text, spans: this.method.spansOf(suspects) }));
    const edits = await this.parts.intervention.edits(gapped, signal);
    return batch.map((item, index) =>
      mapSuccess(itemAt(edits, index), (changes) => ({ ...item, maskedText: applyEdits(item.text, changes) })),
    );
  }

  private async askTwice(batch: readonly Masked[], signal: AbortSignal): Promise<Attempt<Asked>[]> {
    const queries = batch.flatMap((item) => [item, withText(item, item.maskedText)]);
    const answers = await this.parts.victim.predict(queries, signal);
    return batch.map((item, index) => {
      const [before, after] = [itemAt(answers, 2 * index), itemAt(answers, 2 * index + 1)];
      if (isFailure(before)) return before;
      return isFailure(after) ? after : { ...item, before, after };
    });
  }
}

type Located = Query & Pick<Trial, 'tokens' | 'suspects'>;
type Masked = Located & Pick<Masking, 'maskedText'>;
type Asked = Masked & Pick<Trial, 'before' | 'after'>;

interface Cleared {
  readonly shortcut: Shortcut;
  readonly score: number;
  readonly before: Prediction;
}

/** Passes on to `goOn` those that `estimate` does not clear. */
async function unlessCleared<T extends Pick<Trial, 'before'>>(
  attempts: readonly Attempt<T>[],
  shortcut: Shortcut,
  estimate: (item: T) => number | undefined,
  goOn: (rest: readonly T[]) => Promise<Attempt<Asked | Cleared>[]>,
): Promise<Attempt<Asked | Cleared>[]> {
  return andThen(attempts, async (items) => {
    const scores = items.map(estimate);
    const rest = items.filter((_, index) => scores[index] === undefined);
    const results = rest.length > 0 ? await goOn(rest) : [];
    let next = 0;
    return items.map(({ before }, index) => {
      const score = scores[index];
      return score === undefined ? itemAt(results, next++) : { shortcut, score, before };
    });
  });
}

function trialIn(text: string, { before, masking, windowCount }: Evidence): Trial {
  if (!before || !masking) throw new RangeError('The evidence is from a detector that masks nothing.');
  return { ...masking, text, before, windowCount };
}

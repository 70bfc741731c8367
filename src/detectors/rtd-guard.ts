/**
 * Algorithm 1 of Zhu, Li, Liu and Yang, "RTD-Guard: A Black-Box Textual Adversarial Detection Framework via Replacement
 * Token Detection": mask the k tokens that look most replaced, and square the shift in the victim's confidence.
 *
 * The paper is silent on two things:
 * - A text that is too long for a model is checked in windows, and scores as its most suspect window does.
 * - Pieces that share a character, such as the bytes of an emoji, count as one token.
 */
import { maxBy } from '../core/batches';
import type { Detector, Evidence, Probe } from '../core/detector';
import { andThen, type Attempt, isFailure, itemAt, mapSuccess } from '../core/failure';
import { type Discriminator, type Prediction, probabilityOf, type Token, type Victim } from '../core/models';
import { applyEdits, shifted, type Span, textOf } from '../core/span';
import type { Intervention } from './interventions';
import { inWindows, type Windowed } from './windows';

export interface RtdGuardParts {
  readonly discriminator: Discriminator;
  readonly victim: Victim;
  readonly intervention: Intervention;
  readonly topK: number;
}

export class RtdGuard implements Detector {
  readonly name = 'rtd-guard';
  readonly defaultThreshold = 0.09;
  readonly identity: string;

  constructor(private readonly parts: RtdGuardParts) {
    const { discriminator, victim, intervention, topK } = parts;
    this.identity = JSON.stringify([this.name, discriminator.name, victim.name, intervention.identity, topK]);
  }

  async examine(texts: readonly string[], signal: AbortSignal): Promise<Attempt<Evidence>[]> {
    const trials = await inWindows(texts, async (windows) => {
      const located = await this.locate(windows, signal);
      const masked = await andThen(located, (batch) => this.intervene(batch, signal));
      return andThen(masked, (batch) => this.askTwice(batch, signal));
    });
    return trials.map((windows, index) => mapSuccess(windows, (all) => evidenceOf(itemAt(texts, index), all)));
  }

  async probe(
    text: string,
    { window, before }: Evidence,
    spans: readonly Span[],
    signal: AbortSignal,
  ): Promise<Attempt<Probe>> {
    const chosen = { text: textOf(text, window), spans: spans.map((span) => shifted(span, -window.start)) };
    const masked = itemAt(await this.intervene([chosen], signal), 0);
    if (isFailure(masked)) return masked;
    const answer = itemAt(await this.parts.victim.predict([masked.maskedText], signal), 0);
    return mapSuccess(answer, (after) => ({
      maskedText: applyEdits(text, [{ ...window, replacement: masked.maskedText }]),
      after,
      score: squaredShift(before, after),
    }));
  }

  private async locate(texts: readonly string[], signal: AbortSignal): Promise<Attempt<Located>[]> {
    const scored = await this.parts.discriminator.score(texts, signal);
    return scored.map((attempt, index) =>
      mapSuccess(attempt, (tokens): Attempt<Located> => {
        if (tokens.length === 0) return { reason: 'the text holds nothing that the discriminator can read' };
        const top = tokens.toSorted((a, b) => b.logOdds - a.logOdds).slice(0, this.parts.topK);
        return { text: itemAt(texts, index), tokens, spans: top.sort((a, b) => a.start - b.start) };
      }),
    );
  }

  private async intervene<T extends { text: string; spans: Span[] }>(
    batch: readonly T[],
    signal: AbortSignal,
  ): Promise<Attempt<T & { maskedText: string }>[]> {
    const edits = await this.parts.intervention.edits(batch, signal);
    return batch.map((item, index) =>
      mapSuccess(itemAt(edits, index), (changes) => ({ ...item, maskedText: applyEdits(item.text, changes) })),
    );
  }

  private async askTwice(batch: readonly Masked[], signal: AbortSignal): Promise<Attempt<Trial>[]> {
    const queries = batch.flatMap(({ text, maskedText }) => [text, maskedText]);
    const answers = await this.parts.victim.predict(queries, signal);
    return batch.map((item, index) => {
      const [before, after] = [itemAt(answers, 2 * index), itemAt(answers, 2 * index + 1)];
      if (isFailure(before)) return before;
      if (isFailure(after)) return after;
      return { ...item, before, after, score: squaredShift(before, after) };
    });
  }
}

interface Located {
  readonly text: string;
  readonly tokens: Token[];
  /** The top k. */
  readonly spans: Token[];
}

interface Masked extends Located {
  readonly maskedText: string;
}

interface Trial extends Masked, Probe {
  readonly before: Prediction;
}

function squaredShift(before: Prediction, after: Prediction): number {
  return (probabilityOf(before, before.label) - probabilityOf(after, before.label)) ** 2;
}

function evidenceOf(text: string, trials: readonly Windowed<Trial>[]): Evidence {
  const { window, result } = maxBy(trials, (trial) => trial.result.score);
  return {
    score: result.score,
    before: result.before,
    after: result.after,
    maskedText: applyEdits(text, [{ ...window, replacement: result.maskedText }]),
    window,
    windowCount: trials.length,
    tokens: result.tokens.map((token) => shifted(token, window.start)),
    suspects: result.spans.map((token) => shifted(token, window.start)),
  };
}

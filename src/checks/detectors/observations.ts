/** What all detectors share. Each says only what it sees in one window, and a passage scores as its worst window does. */
import { sum } from 'd3-array';
import { type Attempt, itemAt, mapSuccess } from '../../core/failure';
import type { Query } from '../../core/query';
import type { Detector, Evidence } from '../../core/scoring/detector';
import type { Token } from '../../core/scoring/models';
import { applyEdits, shifted, type Span } from '../../core/span';
import { inWindows, mostSuspect } from './windows';

/** Its spans and its texts are the window's. */
export interface Observation extends Omit<Evidence, 'window' | 'windowCount' | 'overall' | 'isImported'> {
  /** The discriminator's, from a stage of a cascade that masks nothing. */
  readonly tokens?: readonly Token[];
  /** More windows are more chances of a false alarm. The score falls by this, times the log of their number. */
  readonly windowPenalty?: number;
}

/** What a stage of a cascade passes on. */
export type Learning = Pick<Observation, 'before' | 'tokens'>;

/** A text that fits the models, with what earlier stages of a cascade have learnt about it. */
export type Window = Query & Learning;

export type Observe = (windows: readonly Window[], signal: AbortSignal) => Promise<Attempt<Observation>[]>;

/** A detector that can end a cascade. */
export interface WindowDetector extends Detector {
  readonly observe: Observe;
}

export function examiningBy(observe: Observe): Detector['examine'] {
  return async (queries, signal, windowCache) =>
    (await inWindows(queries, (windows) => observe(windows, signal), windowCache)).map((outcome, index) =>
      mapSuccess(outcome, (windows): Evidence => {
        const { found, result } = mostSuspect(windows, (observation) => scoreAmong(windows.length, observation));
        const { shortcut, remark, point, alteration, masking, reading, restoration, refilling, grounds } = result;
        const moved = <T extends Span>(spans: readonly T[]): T[] =>
          spans.map((span) => shifted(span, found.window.start));
        const whole = (replacement: string): string =>
          applyEdits(itemAt(queries, index).text, [{ ...found.window, replacement }]);
        return {
          shortcut,
          ...found,
          remark,
          point,
          grounds,
          reading: reading && { tokens: moved(reading.tokens), suspects: moved(reading.suspects) },
          restoration: restoration && { ...restoration, words: moved(restoration.words) },
          refilling: refilling && { ...refilling, words: moved(refilling.words) },
          queries: sum(windows, (window) => window.result.queries),
          alteration: alteration && { ...alteration, words: moved(alteration.words), text: whole(alteration.text) },
          masking: masking && {
            ...masking,
            tokens: moved(masking.tokens),
            suspects: moved(masking.suspects),
            maskedText: whole(masking.maskedText),
          },
        };
      }),
    );
}

export function scoreAmong(
  windowCount: number,
  { score, windowPenalty = 0 }: Pick<Observation, 'score' | 'windowPenalty'>,
): number {
  return score - windowPenalty * Math.log(windowCount);
}

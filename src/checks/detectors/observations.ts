/** What all detectors share. Each says only what it sees in one window, and a passage scores as its worst window does. */
import { max, sum } from 'd3-array';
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
export type Learning = Pick<Observation, 'before' | 'tokens' | 'masking'>;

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
        const { shortcut, remark, point, alteration, masking, reading, restoration } = result;
        const moved = <T extends Span>(spans: readonly T[]): T[] =>
          spans.map((span) => shifted(span, found.window.start));
        const whole = (replacement: string): string =>
          applyEdits(itemAt(queries, index).text, [{ ...found.window, replacement }]);
        return {
          shortcut,
          ...found,
          remark,
          point,
          ceiling: ceilingOver(
            windows.map((window) => window.result),
            shortcut ? -Infinity : found.score,
          ),
          reading: reading && { tokens: moved(reading.tokens), suspects: moved(reading.suspects) },
          restoration: restoration && { ...restoration, words: moved(restoration.words) },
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

/** Undefined if no window that stopped early could pass the score that another is known to have. */
function ceilingOver(windows: readonly Observation[], known: number): number | undefined {
  const highest = max(windows, ({ ceiling = -Infinity, windowPenalty }) =>
    scoreAmong(windows.length, { score: ceiling, windowPenalty }),
  );
  return highest !== undefined && highest > known ? highest : undefined;
}

export function scoreAmong(
  windowCount: number,
  { score, windowPenalty = 0 }: Pick<Observation, 'score' | 'windowPenalty'>,
): number {
  return score - windowPenalty * Math.log(windowCount);
}

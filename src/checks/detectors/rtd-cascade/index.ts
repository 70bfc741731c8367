/**
 * The default detector. The discriminator reads every text; those with odd words go to the victim, as they are and
 * masked; and the most suspect get a second look. Each stage sets a ceiling that the later ones keep under, so a text
 * that stops early has the very outcome that all the stages would have given it.
 */

import { createHash } from 'node:crypto';
import { declared, itemAt, mapSuccess } from '../../../core/failure';
import { answerIn, type Detector, type Evidence } from '../../../core/scoring/detector';
import type { Discriminator, Victim } from '../../../core/scoring/models';
import { wordsOf } from '../../../core/scoring/words';
import type { Lexicon } from '../../../rewording/originals';
import { cascade, type Stage } from '../cascade';
import {
  type Comparison,
  maskingDetector,
  type MaskingParts,
  type Method,
  suspectsIn,
  withTokens,
} from '../masking/masking';
import { oddestWords } from '../masking/rtd-plus';
import { examiningBy, type Observation, type Observe, type Window, type WindowDetector } from '../observations';
import {
  answerTerms,
  estimateBy,
  fitTerms,
  type Formula,
  FORMULAS,
  maskingTerms,
  restorationTerms,
  scoreBy,
  USUAL_FLOOR,
  wordTerms,
} from './score';
import { restore } from './second-look';
import { inWholeWords } from './whole-words';

export interface CascadeParts {
  readonly discriminator: Discriminator;
  readonly lexicon: Lexicon;
  /** Absent if there is no victim. */
  readonly asking?: Omit<MaskingParts, 'discriminator'>;
  /** A quicker discriminator, which reads every text first. */
  readonly screen?: Discriminator;
}

/** Raise this with any change to the stages, so that old calibrations go stale. A change of weights does that by itself. */
const REVISION = 1;
const DIGEST = createHash('sha256').update(JSON.stringify(FORMULAS)).digest('hex').slice(0, 8);

/** About one honest row in 500 passes this in casual writing, and fewer in edited text. */
const STAND_IN_THRESHOLD = 1.1;
const WINDOW_PENALTY = 0.4;
/** An attack must contradict a true label, so one that agrees all but clears a row. */
const AGREED = -4;

export function rtdCascade({ lexicon, asking, screen, ...parts }: CascadeParts, topK?: number): Detector {
  const discriminator = inWholeWords(parts.discriminator);
  const method = methodOf(topK);
  const [stages, last] = asking
    ? withVictim(method, { ...asking, discriminator }, lexicon)
    : withoutVictim(method, discriminator, lexicon);
  const all = [...(screen ? [screening(inWholeWords(screen))] : []), ...stages];
  return {
    ...cascade(asking ? all.with(0, answering(itemAt(all, 0), asking.victim)) : all, last),
    settings: `${last.settings}, originals from ${lexicon.suggester.name}`,
    isFast: screen !== undefined,
    usualFloor: USUAL_FLOOR,
    standInThreshold: STAND_IN_THRESHOLD,
  };
}

function methodOf(topK: number | undefined): Method {
  return {
    name: 'rtd-cascade',
    defaultThreshold: 0,
    scale: {
      low: -8,
      high: 6,
      meaning: 'The score weighs how much of the text looks replaced with what masking and restoring those words does.',
    },
    settings: `revision ${REVISION}, weights ${DIGEST}, top ${topK ?? 'by length'}`,
    choose: oddestWords(topK),
    spansOf: wordsOf,
    windowPenalty: WINDOW_PENALTY,
    score(comparison) {
      const { restoration } = comparison;
      const { score, ceiling } = estimateBy(FORMULAS.masking, maskingTerms(comparison));
      return Math.min(
        estimateBy(FORMULAS.words, wordTerms(comparison)).ceiling,
        ceiling,
        restoration ? scoreBy(FORMULAS.secondLook, restorationTerms(comparison, restoration)) : score,
      );
    },
  };
}

function withVictim(method: Method, parts: MaskingParts, lexicon: Lexicon): [Stage[], WindowDetector] {
  const { discriminator, victim } = parts;
  const masker = maskingDetector(method, parts);
  const comparisonOf = ({ text, before, masking }: Window): Comparison => ({
    ...declared(masking),
    text,
    before: declared(before),
  });
  const masking: Stage = {
    shortcut: 'no-second-look',
    handsOver: mayPassFloor,
    observe: async (windows, signal) =>
      (await masker.observe(windows, signal)).map((attempt, index) =>
        mapSuccess(attempt, (seen) => {
          const terms = maskingTerms(comparisonOf({ ...itemAt(windows, index), ...seen }));
          return { ...seen, ceiling: estimateBy(FORMULAS.masking, terms).ceiling };
        }),
      ),
  };
  const secondLook: Observe = async (windows, signal) => {
    const suspected = windows.map((window) => ({ ...window, suspects: declared(window.masking).suspects }));
    return (await restore(suspected, lexicon, victim, signal)).map((attempt, index) =>
      mapSuccess(attempt, (restoration) => {
        const window = itemAt(windows, index);
        const score = method.score({ ...comparisonOf(window), restoration });
        const queries = restoration.after ? 1 : 0;
        return {
          score,
          queries,
          restoration,
          before: window.before,
          masking: window.masking,
          windowPenalty: WINDOW_PENALTY,
        };
      }),
    );
  };
  const reading = plainWords(discriminator, FORMULAS.words);
  return [[reading, masking], { ...masker, observe: secondLook, scoreGiven }];
}

function withoutVictim(method: Method, discriminator: Discriminator, lexicon: Lexicon): [Stage[], WindowDetector] {
  const observe: Observe = async (windows, signal) => {
    const read = windows.map((window) => {
      const rated = { ...window, tokens: declared(window.tokens) };
      return { ...rated, suspects: suspectsIn(rated, method) };
    });
    return (await restore(read, lexicon, undefined, signal)).map((attempt, index) =>
      mapSuccess(attempt, (restoration) => {
        const { text, tokens, suspects } = itemAt(read, index);
        const score = scoreBy(FORMULAS.secondLookAlone, fitTerms({ text, tokens }, restoration));
        return { score, restoration, reading: { tokens, suspects }, queries: 0, windowPenalty: WINDOW_PENALTY };
      }),
    );
  };
  const { name, defaultThreshold, settings } = method;
  const scale = {
    ...method.scale,
    meaning: 'The score weighs how much of the text looks replaced, and how much better other words would fit.',
  };
  return [
    [plainWords(discriminator, FORMULAS.wordsAlone)],
    { name, defaultThreshold, scale, settings: `${settings}, no victim`, observe, examine: examiningBy(observe) },
  ];
}

function plainWords(discriminator: Discriminator, formula: Required<Formula>): Stage {
  return {
    shortcut: 'plain-words',
    handsOver: mayPassFloor,
    observe: async (windows, signal) =>
      (await withTokens(windows, discriminator, signal)).map((attempt) =>
        mapSuccess(attempt, (read) => ({
          tokens: read.tokens,
          before: read.before,
          queries: 0,
          windowPenalty: WINDOW_PENALTY,
          ...estimateBy(formula, wordTerms(read)),
        })),
      ),
  };
}

/** The later stages have the text read again, by the discriminator itself. */
function screening(screen: Discriminator): Stage {
  const stage = plainWords(screen, FORMULAS.screen);
  return {
    ...stage,
    observe: async (windows, signal) =>
      (await stage.observe(windows, signal)).map((attempt) =>
        mapSuccess(attempt, (seen) => ({ ...seen, tokens: undefined })),
      ),
  };
}

/** The same stage, in which the victim also reads the windows whose depth asks for that. */
function answering(stage: Stage, victim: Victim): Stage {
  const observe: Observe = async (windows, signal) => {
    const unanswered = windows.filter(({ depth, before }) => depth?.needsAnswer && !before);
    const seen = await stage.observe(windows, signal);
    const answers = unanswered.length > 0 ? await victim.predict(unanswered, signal) : [];
    return windows.map((window, index) => {
      const answer = answers[unanswered.indexOf(window)];
      return mapSuccess(itemAt(seen, index), (read) =>
        answer ? mapSuccess(answer, (before) => ({ ...read, before, queries: read.queries + 1 })) : read,
      );
    });
  };
  return { ...stage, observe };
}

function mayPassFloor({ ceiling = Infinity }: Observation, { depth }: Window): boolean {
  return ceiling > (depth?.floor ?? USUAL_FLOOR);
}

/** It only shifts the score, by what the victim's first answer decides, so that it holds for a ceiling too. */
function scoreGiven(_text: string, evidence: Evidence, trueClass: string): number {
  const answer = declared(answerIn(evidence));
  return evidence.score + (answer.label === trueClass ? AGREED : scoreBy(FORMULAS.contradicted, answerTerms(answer)));
}

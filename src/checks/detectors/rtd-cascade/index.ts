/**
 * The default detector. The discriminator reads every text, and the victim answers it. Where the words look odd, they
 * are masked, and then get their likely originals. Where the victim is in doubt, they are refilled. Which stages a text
 * gets depends on that text alone, and never on a threshold or on its label, so its score is the same in any batch.
 */

import { createHash } from 'node:crypto';
import { andThen, type Attempt, declared, itemAt, mapSuccess } from '../../../core/failure';
import { merged } from '../../../core/merged';
import type { Options } from '../../../core/options';
import { answerIn, type Detector, type Evidence, type Reading } from '../../../core/scoring/detector';
import type { Discriminator, Victim } from '../../../core/scoring/models';
import type { Prediction } from '../../../core/scoring/prediction';
import { wordsOf } from '../../../core/scoring/words';
import type { Lexicon } from '../../../rewording/originals';
import { cascade, type Stage } from '../cascade';
import { maskingDetector, type MaskingParts, type Method, suspectsIn, withTokens } from '../masking/masking';
import { oddestWords } from '../masking/rtd-plus';
import { examiningBy, type Observe, type Window, type WindowDetector } from '../observations';
import { refill } from './refilling';
import {
  type Answered,
  changeByLabel,
  FORMULAS,
  groundsOf,
  hasOddWords,
  isWorthRefilling,
  isWorthSecondLook,
  isWorthSecondLookGivenLabel,
  readTerms,
  scoreBy,
  scoreOf,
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

/** Raise this with any change to the stages or the score, so that old calibrations go stale. Fitted weights do that by themselves. */
const REVISION = 2;
const DIGEST = createHash('sha256').update(JSON.stringify(FORMULAS)).digest('hex').slice(0, 8);

const STRICT_THRESHOLD = 1;
const WINDOW_PENALTY = 0.4;
/** The screen hands on about twice the texts that the discriminator will find odd. */
const SCREEN_SLACK = 0.4;

/** A window, with all that the stages have learnt of it so far. */
type Seen = Window & Reading & Pick<Evidence, 'masking' | 'restoration' | 'refilling'>;

type Settings = Pick<Options, 'topK' | 'trustLabels'>;

export function rtdCascade({ lexicon, asking, screen, ...parts }: CascadeParts, settings: Settings = {}): Detector {
  const discriminator = inWholeWords(parts.discriminator);
  const method = methodOf(settings);
  const detector = asking
    ? withVictim(method, { ...asking, discriminator }, lexicon, settings)
    : withoutVictim(method, discriminator, lexicon);
  return {
    ...(screen ? cascade([screening(method, inWholeWords(screen), asking?.victim)], detector) : detector),
    settings: `${detector.settings}, originals from ${lexicon.suggester.name}`,
    strictThreshold: STRICT_THRESHOLD,
  };
}

function methodOf({ topK, trustLabels }: Settings): Method {
  return {
    name: 'rtd-cascade',
    defaultThreshold: 0,
    scale: {
      low: -6,
      high: 6,
      meaning: 'The score rises with words that look replaced, and with the doubt of the classifier.',
    },
    settings: `revision ${REVISION}, weights ${DIGEST}, top ${topK ?? 'by length'}${trustLabels ? ', for labels' : ''}`,
    choose: oddestWords(topK),
    spansOf: wordsOf,
    windowPenalty: WINDOW_PENALTY,
    score: (comparison) => scoreOf(groundsOf(comparison)),
    groundsOf,
  };
}

function withVictim(
  method: Method,
  parts: MaskingParts,
  lexicon: Lexicon,
  { topK, trustLabels }: Settings,
): WindowDetector {
  const { discriminator, victim } = parts;
  const isWorthRestoring = trustLabels ? isWorthSecondLookGivenLabel : isWorthSecondLook;
  const isWorthMasking = (answered: Answered): boolean => hasOddWords(answered) && isWorthRestoring(answered);
  const masker = maskingDetector(method, parts);
  const observe: Observe = async (windows, signal) => {
    let seen = await answered(await read(windows, method, discriminator, signal), victim, signal);
    seen = await adding(seen, 'masking', isWorthMasking, async (odd) =>
      (await masker.observe(odd, signal)).map((attempt) => mapSuccess(attempt, ({ masking }) => declared(masking))),
    );
    seen = await adding(seen, 'restoration', isWorthRestoring, (odd) => restore(odd, lexicon, victim, signal));
    seen = await adding(seen, 'refilling', isWorthRefilling, (doubted) =>
      refill(doubted, { suggester: lexicon.suggester, victim, topK }, signal),
    );
    return seen.map((attempt, index) =>
      mapSuccess(attempt, (all) => {
        const { before, tokens, suspects, masking, restoration, refilling } = all;
        const grounds = groundsOf({ ...all, after: masking?.after });
        const asked = [!itemAt(windows, index).before, masking, restoration?.after, refilling?.words[0]];
        return {
          ...{ score: scoreOf(grounds), grounds, before, masking, restoration, refilling },
          reading: masking ? undefined : { tokens, suspects },
          queries: asked.filter(Boolean).length,
          windowPenalty: WINDOW_PENALTY,
        };
      }),
    );
  };
  return {
    ...masker,
    observe,
    examine: examiningBy(observe),
    scoreGiven: (_text, evidence, trueClass) =>
      evidence.score + changeByLabel(declared(evidence.grounds), declared(answerIn(evidence)), trueClass),
  };
}

function withoutVictim(method: Method, discriminator: Discriminator, lexicon: Lexicon): WindowDetector {
  const observe: Observe = async (windows, signal) => {
    const seen = await adding(await read(windows, method, discriminator, signal), 'restoration', hasOddWords, (odd) =>
      restore(odd, lexicon, undefined, signal),
    );
    return seen.map((attempt) =>
      mapSuccess(attempt, (all) => ({
        score: scoreBy(FORMULAS.wordsAlone, readTerms(all)),
        reading: { tokens: all.tokens, suspects: all.suspects },
        restoration: all.restoration,
        queries: 0,
        windowPenalty: WINDOW_PENALTY,
      })),
    );
  };
  const { name, defaultThreshold, settings } = method;
  const scale = {
    low: -10,
    high: 6,
    meaning: 'The score weighs how much of the text looks replaced, and how much better other words would fit.',
  };
  return { name, defaultThreshold, scale, settings: `${settings}, no victim`, observe, examine: examiningBy(observe) };
}

/** It scores a text that would get no later stage. The discriminator itself reads any other again. */
function screening(method: Method, screen: Discriminator, victim: Victim | undefined): Stage {
  const shortcut = 'plain-words';
  const common = (isPlain: boolean): Pick<Evidence, 'shortcut'> & { windowPenalty: number } => ({
    windowPenalty: WINDOW_PENALTY,
    ...(isPlain && { shortcut }),
  });
  const observe: Observe = async (windows, signal) => {
    const seen = await read(windows, method, screen, signal);
    if (!victim) {
      return seen.map((attempt) =>
        mapSuccess(attempt, (all) => ({
          ...common(!hasOddWords(all, SCREEN_SLACK)),
          score: scoreBy(FORMULAS.wordsAlone, readTerms(all)),
          queries: 0,
        })),
      );
    }
    return (await answered(seen, victim, signal)).map((attempt) =>
      mapSuccess(attempt, (all) => {
        const grounds = groundsOf(all);
        return {
          ...common(!isWorthSecondLook(all, SCREEN_SLACK) && !isWorthRefilling(all)),
          score: scoreOf(grounds),
          grounds,
          before: all.before,
          queries: 1,
        };
      }),
    );
  };
  return { shortcut, observe, handsOver: (seen) => !seen.shortcut };
}

async function read(
  windows: readonly Window[],
  method: Method,
  discriminator: Discriminator,
  signal: AbortSignal,
): Promise<Attempt<Seen>[]> {
  return (await withTokens(windows, discriminator, signal)).map((attempt) =>
    mapSuccess(attempt, (rated) => merged(rated, { suspects: suspectsIn(rated, method) })),
  );
}

async function answered(
  seen: readonly Attempt<Seen>[],
  victim: Victim,
  signal: AbortSignal,
): Promise<Attempt<Seen & { readonly before: Prediction }>[]> {
  const all = await adding(
    seen,
    'before',
    ({ before }) => !before,
    (unanswered) => victim.predict(unanswered, signal),
  );
  return all.map((attempt) => mapSuccess(attempt, (one) => merged(one, { before: declared(one.before) })));
}

/** Runs a stage on the windows that call for it, and keeps what it finds under its name. */
function adding<T extends Seen, Name extends keyof Seen>(
  seen: readonly Attempt<T>[],
  name: Name,
  isCalledFor: (window: T) => boolean,
  stage: (windows: readonly T[]) => Promise<Attempt<NonNullable<Seen[Name]> & object>[]>,
): Promise<Attempt<T>[]> {
  return andThen(seen, async (batch) => {
    const chosen = batch.filter((window) => isCalledFor(window));
    const found = chosen.length > 0 ? await stage(chosen) : [];
    let taken = 0;
    return batch.map((window) =>
      window === chosen[taken]
        ? mapSuccess(itemAt(found, taken++), (result): T => merged(window, { [name]: result }))
        : window,
    );
  });
}

import { declared } from '../../core/failure';
import { BUILTIN_HEADS, isBuiltinHead, NO_VICTIM, type Options } from '../../core/options';
import type { Detector, DetectorFit } from '../../core/scoring/detector';
import type { Discriminator, Filler, LanguageModel, Suggester, Victim } from '../../core/scoring/models';
import { WordNet } from '../../rewording/wordnet';
import { confidence } from './baselines/confidence';
import { density } from './baselines/density';
import { fgws } from './baselines/fgws';
import { gradMask } from './baselines/gradmask';
import { ppl } from './baselines/ppl';
import { voteTrans } from './baselines/votetrans';
import { wdr } from './baselines/wdr';
import { cascade, type Stage } from './cascade';
import { characters } from './characters';
import { fastStages } from './masking/fast';
import { chooseIntervention } from './masking/interventions';
import { maskingDetector, type MaskingParts, type Method } from './masking/masking';
import { rtdGuard } from './masking/rtd-guard';
import { rtdPlus } from './masking/rtd-plus';
import { rtdCascade } from './rtd-cascade';

/** What a detector said it needs. */
export interface DetectorInputs {
  readonly victim: () => Victim;
  readonly discriminator: () => Discriminator;
  readonly languageModel: () => LanguageModel;
  readonly fitted: () => DetectorFit;
  readonly openFiller: () => Promise<Filler>;
  readonly openSuggester: () => Promise<Suggester>;
  /** Undefined if the discriminator has none. */
  readonly openScreen: () => Promise<Discriminator | undefined>;
  readonly openWordNet: () => Promise<WordNet>;
}

export interface DetectorKind {
  /** What it needs of the victim. Only a local checkpoint gives more than answers. */
  readonly victim?: 'answers' | 'features' | 'gradients';
  /** What the discriminator `auto` means to it. Absent if it needs none. */
  readonly discriminator?: (typeof BUILTIN_HEADS)[number] | 'electra';
  readonly runsWithoutVictim?: true;
  readonly needsLanguageModel?: true;
  readonly needsFitting?: true;
  /** Those that it can read, where no discriminator decides that. */
  readonly languages?: readonly string[];
  create(inputs: DetectorInputs, options: Options): Detector | Promise<Detector>;
}

const languages = ['en'];

export const DETECTORS: Readonly<Record<string, DetectorKind>> = {
  'rtd-cascade': { victim: 'answers', runsWithoutVictim: true, discriminator: 'builtin-2', create: openCascade },
  'rtd-plus': { victim: 'answers', discriminator: 'builtin', create: maskingBy(rtdPlus, fastStages) },
  'rtd-guard': { victim: 'answers', discriminator: 'electra', create: maskingBy(rtdGuard) },
  confidence: { victim: 'answers', create: ({ victim }) => confidence(victim()) },
  rde: { victim: 'features', needsFitting: true, create: ({ victim, fitted }) => density('rde', victim(), fitted()) },
  mle: { victim: 'features', needsFitting: true, create: ({ victim, fitted }) => density('mle', victim(), fitted()) },
  ppl: { needsLanguageModel: true, languages, create: ({ languageModel }) => ppl(languageModel()) },
  fgws: {
    victim: 'answers',
    needsFitting: true,
    languages,
    create: async ({ victim, openWordNet, fitted }) => fgws(victim(), await openWordNet(), fitted()),
  },
  wdr: { victim: 'answers', needsFitting: true, create: ({ victim, fitted }) => wdr(victim(), fitted()) },
  votetrans: {
    victim: 'answers',
    languages,
    create: async ({ victim, openWordNet }, { topK }) => voteTrans(victim(), await openWordNet(), topK),
  },
  gradmask: { victim: 'gradients', create: ({ victim }, { topK }) => gradMask(victim(), topK) },
  characters: { create: () => characters },
};

export function kindOfDetector(name: string): DetectorKind {
  return declared(DETECTORS[name]);
}

/** The references of the models that the options' detector works with. To the library, `auto` is ELECTRA. */
export function modelsNeededBy(options: Options): { victim?: string; discriminator?: string; languageModel?: string } {
  const { victim, discriminator, needsLanguageModel } = kindOfDetector(options.detector);
  const isBuiltin = options.discriminator === 'auto' && discriminator !== 'electra';
  return {
    ...(victim &&
      options.victim !== NO_VICTIM && {
        victim: options.audit?.standIn === undefined ? options.victim : options.embedder,
      }),
    ...(discriminator && { discriminator: isBuiltin ? discriminator : options.discriminator }),
    ...(needsLanguageModel && { languageModel: options.languageModel }),
  };
}

/** Whether it may also need a masked LM that is not among those. Which one shows only once the discriminator is loaded. */
export function mayNeedFiller({ intervention, detector, discriminator, filler }: Options): boolean {
  const hasOwn = filler === 'auto' && (discriminator === 'auto' || isBuiltinHead(discriminator));
  return intervention === 'fill' || (detector === 'rtd-cascade' && !hasOwn);
}

/** With a trusted label, a sure answer that contradicts it is the very sign of an attack. */
function mayClearEarly({ fast, trustLabels }: Options): boolean {
  return fast === true && !trustLabels;
}

async function openCascade(inputs: DetectorInputs, options: Options): Promise<Detector> {
  const victim = options.victim === NO_VICTIM ? undefined : inputs.victim();
  const parts = {
    discriminator: inputs.discriminator(),
    lexicon: { suggester: await inputs.openSuggester(), wordNet: await inputs.openWordNet() },
    asking: victim && {
      victim,
      intervention: await chooseIntervention(options.intervention, victim, inputs.openFiller),
    },
    screen: mayClearEarly(options) ? await inputs.openScreen() : undefined,
  };
  return rtdCascade(parts, options);
}

/** @param stagesFor gives what the `fast` option puts before the detector. */
function maskingBy(
  method: (topK?: number) => Method,
  stagesFor?: (parts: MaskingParts) => Stage[],
): DetectorKind['create'] {
  return async (inputs, options) => {
    const victim = inputs.victim();
    const intervention = await chooseIntervention(options.intervention, victim, inputs.openFiller);
    const parts = { victim, discriminator: inputs.discriminator(), intervention };
    const detector = maskingDetector(method(options.topK), parts);
    return stagesFor && mayClearEarly(options) ? cascade(stagesFor(parts), detector) : detector;
  };
}

import type { Detector } from '../core/detector';
import type { Discriminator, Filler, Victim } from '../core/models';
import type { Options } from '../core/options';
import { characters } from './characters';
import { confidence } from './confidence';
import { chooseIntervention } from './interventions';
import { MaskingDetector, type Method } from './masking';
import { rtdGuard } from './rtd-guard';
import { rtdPlus } from './rtd-plus';

/** The models that a detector said it needs. */
export interface Supplies {
  readonly victim: () => Victim;
  readonly discriminator: () => Discriminator;
  readonly openFiller: () => Promise<Filler>;
}

interface DetectorKind {
  readonly needsVictim: boolean;
  /** What the discriminator `auto` means to it. Absent if it needs none. */
  readonly discriminator?: 'builtin' | 'electra';
  create(supplies: Supplies, options: Options): Detector | Promise<Detector>;
}

export const DETECTORS: Readonly<Record<Options['detector'], DetectorKind>> = {
  'rtd-plus': { needsVictim: true, discriminator: 'builtin', create: maskingBy(rtdPlus) },
  'rtd-guard': { needsVictim: true, discriminator: 'electra', create: maskingBy(rtdGuard) },
  confidence: { needsVictim: true, create: ({ victim }) => confidence(victim()) },
  characters: { needsVictim: false, create: () => characters },
};

/** The references of the models that the options' detector works with. To the library, `auto` is ELECTRA. */
export function modelsNeededBy(options: Options): { victim?: string; discriminator?: string } {
  const { needsVictim, discriminator } = DETECTORS[options.detector];
  const isBuiltin = options.discriminator === 'auto' && discriminator === 'builtin';
  return {
    ...(needsVictim && { victim: options.victim }),
    ...(discriminator && { discriminator: isBuiltin ? discriminator : options.discriminator }),
  };
}

function maskingBy(method: (topK?: number) => Method): DetectorKind['create'] {
  return async (supplies, options) => {
    const victim = supplies.victim();
    const intervention = await chooseIntervention(options.intervention, victim, supplies.openFiller);
    return new MaskingDetector(method(options.topK), { victim, discriminator: supplies.discriminator(), intervention });
  };
}

import { Problem } from '../core/failure';
import type { Discriminator, Filler, Victim } from '../core/models';
import type { Options } from '../core/options';

import type { InferenceProcess } from './inference-process';
import type { LocatedModel } from './model-files';
import type { ModelLibrary } from './model-library';
import type { ModelSpec } from './operations';

/** Opens the models that the options name. Each is a proxy for a model in the inference process. */
export class LocalModels {
  constructor(
    private readonly library: ModelLibrary,
    private readonly inference: InferenceProcess,
  ) {}

  async openVictim(options: Options, opening: AbortSignal): Promise<Victim> {
    const model = specOf(await this.library.locate(options.victim, opening), options);
    return {
      name: model.name,
      ...(await this.inference.call(opening, 'loadVictim', model)),
      predict: (texts, signal) => this.inference.call(signal, 'predict', model, texts),
    };
  }

  /** The filler is opened only on demand. A masked LM that serves as the discriminator is its own filler. */
  async openDiscriminator(
    options: Options,
    opening: AbortSignal,
  ): Promise<Discriminator & { openFiller: () => Promise<Filler> }> {
    const model = specOf(await this.library.locateDiscriminator(options.discriminator, opening), options);
    const { isMaskedLm } = await this.inference.call(opening, 'loadDiscriminator', model);
    const locateFiller = async (): Promise<LocatedModel> => {
      if (options.filler !== 'auto') return this.library.locate(options.filler, opening);
      return isMaskedLm ? model : this.library.locateGeneratorFor(model, opening);
    };
    return {
      name: model.name,
      score: (texts, signal) => this.inference.call(signal, 'score', model, texts),
      openFiller: async () => this.openFiller(specOf(await locateFiller(), options), opening),
    };
  }

  private async openFiller(model: ModelSpec, opening: AbortSignal): Promise<Filler> {
    const { isMaskedLm } = await this.inference.call(opening, 'loadDiscriminator', model);
    if (!isMaskedLm) throw new Problem(`The filler ${model.name} is not a masked language model.`);
    return { name: model.name, fill: (texts, signal) => this.inference.call(signal, 'fill', model, texts) };
  }
}

function specOf(model: LocatedModel, { threads }: Options): ModelSpec {
  return { ...model, threads };
}

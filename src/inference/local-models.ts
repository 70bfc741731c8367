import { isFailure, Problem } from '../core/failure';
import { isRemote } from '../core/hosts';
import type { Discriminator, Filler, Victim } from '../core/models';
import type { Options } from '../core/options';
import { place, type Placement, thisMachine } from './devices';
import type { InferenceProcess } from './inference-process';
import type { LocatedModel } from './model-files';
import type { ModelLibrary } from './model-library';
import type { ModelSpec, Role } from './operations';

/** The models of one set of options. Each is a proxy for a model in the inference process. */
export interface OpenModels {
  readonly placement: Placement;
  readonly discriminator: Discriminator;
  readonly openVictim: (onQueries: (count: number) => void) => Promise<Victim>;
  readonly openFiller: () => Promise<Filler>;
}

export class LocalModels {
  /** Trying a device takes seconds, so it is done once. */
  private readonly placements = new Map<string, Placement>();

  constructor(
    private readonly library: ModelLibrary,
    private readonly inference: InferenceProcess,
  ) {}

  async open(options: Options, opening: AbortSignal): Promise<OpenModels> {
    const { library, inference } = this;
    const models: [Role, LocatedModel][] = isRemote(options.victim)
      ? []
      : [['victim', await library.locate(options.victim, opening)]];
    const located = await library.locateDiscriminator(options.discriminator, opening);
    const placement = await this.placementOf([...models, ['discriminator', located]], options, opening);
    const { device, precision, threads } = placement;
    const specOf = (model: LocatedModel): ModelSpec => ({ ...model, device, precision, threads });
    const { isMaskedLm } = await inference.call(opening, 'loadDiscriminator', specOf(located));

    const locateFiller = async (): Promise<LocatedModel> => {
      if (options.filler !== 'auto') return library.locate(options.filler, opening);
      return isMaskedLm ? located : library.locateGeneratorFor(located, opening);
    };
    return {
      placement,
      discriminator: {
        name: located.name,
        score: (texts, signal) => inference.call(signal, 'score', specOf(located), texts),
      },
      openVictim: async (onQueries) =>
        this.openVictim(specOf(await library.locate(options.victim, opening)), onQueries, opening),
      openFiller: async () => this.openFiller(specOf(await locateFiller()), opening),
    };
  }

  private async placementOf(models: [Role, LocatedModel][], options: Options, signal: AbortSignal): Promise<Placement> {
    const key = JSON.stringify([models, options.device, options.precision, options.threads]);
    const placement = this.placements.get(key) ?? (await place(models, options, this.inference, thisMachine(), signal));
    this.placements.set(key, placement);
    return placement;
  }

  private async openVictim(
    model: ModelSpec,
    onQueries: (count: number) => void,
    opening: AbortSignal,
  ): Promise<Victim> {
    return {
      name: model.name,
      ...(await this.inference.call(opening, 'loadVictim', model)),
      predict: async (texts, signal) => {
        const answers = await this.inference.call(signal, 'predict', model, texts);
        onQueries(answers.filter((answer) => !isFailure(answer) || answer.overflow === undefined).length);
        return answers;
      },
      ensureAvailable: () => Promise.resolve(),
    };
  }

  private async openFiller(model: ModelSpec, opening: AbortSignal): Promise<Filler> {
    const { isMaskedLm } = await this.inference.call(opening, 'loadDiscriminator', model);
    if (!isMaskedLm) throw new Problem(`The filler ${model.name} is not a masked language model.`);
    return { name: model.name, fill: (texts, signal) => this.inference.call(signal, 'fill', model, texts) };
  }
}

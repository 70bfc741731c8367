import known from '../../models/known.json';
import { type Attempt, isFailure, Problem } from '../core/failure';
import type { Discriminator, Filler, Model, Suggester, Victim } from '../core/models';
import type { Options } from '../core/options';
import { place, type Placement, thisMachine } from './devices';
import type { HeadParameters } from './fitted-head';
import type { InferenceProcess } from './inference-process';
import type { LocatedModel } from './model-files';
import type { ModelLibrary } from './model-library';
import type { ModelSpec, PieceValues, Role, TrainingBatch } from './operations';

/** A frozen encoder, and the arithmetic of training a head on it. */
export interface Encoder extends Model {
  readFeatures(texts: readonly string[], signal: AbortSignal): Promise<Attempt<PieceValues>[]>;
  gradients(parameters: HeadParameters, batch: TrainingBatch, signal: AbortSignal): Promise<HeadParameters>;
}

/** Chooses where models run. */
export class Placer {
  /** Trying a device takes seconds, so it is done once. */
  private readonly placements = new Map<string, Placement>();

  constructor(
    private readonly library: ModelLibrary,
    private readonly inference: InferenceProcess,
  ) {}

  /** @param models must all give the CPU's answers on a device, or it is not used. */
  async place(
    models: Partial<Record<Role, LocatedModel>>,
    options: Options,
    signal: AbortSignal,
  ): Promise<LocalModels> {
    const trials = (['victim', 'discriminator', 'encoder'] as const).flatMap((role) =>
      models[role] ? [[role, models[role]] as const] : [],
    );
    const key = JSON.stringify([trials, options.device, options.precision, options.threads]);
    const placement = this.placements.get(key) ?? (await place(trials, options, this.inference, thisMachine(), signal));
    this.placements.set(key, placement);
    return new LocalModels(placement, this.library, this.inference, signal);
  }
}

/** Opens models on one device. Each is a proxy for a model in the inference process. */
export class LocalModels {
  constructor(
    readonly placement: Placement,
    private readonly library: ModelLibrary,
    private readonly inference: InferenceProcess,
    private readonly opening: AbortSignal,
  ) {}

  async victim(located: LocatedModel, onQueries: (count: number) => void): Promise<Victim> {
    const model = this.specOf(located);
    return {
      name: model.name,
      ...(await this.inference.call(this.opening, 'loadVictim', model)),
      predict: async (texts, signal) => {
        const answers = await this.inference.call(signal, 'predict', model, texts);
        onQueries(answers.filter((answer) => !isFailure(answer) || answer.overflow === undefined).length);
        return answers;
      },
      ensureAvailable: () => Promise.resolve(),
    };
  }

  async discriminator(located: LocatedModel): Promise<Discriminator> {
    const model = this.specOf(located);
    await this.inference.call(this.opening, 'loadDiscriminator', model);
    const { name, languages } = model;
    return { name, languages, score: (texts, signal) => this.inference.call(signal, 'score', model, texts) };
  }

  /** `auto` is the discriminator itself if that is a masked LM, and otherwise the generator that goes with it. */
  async filler(reference: string, discriminator: LocatedModel): Promise<Filler> {
    let located = reference === 'auto' ? discriminator : await this.library.locate(reference, this.opening);
    if (reference === 'auto' && !(await this.isMaskedLm(located))) {
      located = await this.library.locateGeneratorFor(discriminator, this.opening);
    }
    if (!(await this.isMaskedLm(located))) {
      throw new Problem(`The filler ${located.name} is not a masked language model.`);
    }
    const model = this.specOf(located);
    return { name: model.name, fill: (texts, signal) => this.inference.call(signal, 'fill', model, texts) };
  }

  async suggester(reference: string): Promise<Suggester> {
    const model = this.specOf(
      await this.library.locate(reference === 'auto' ? known.maskedLm : reference, this.opening),
    );
    await this.inference.call(this.opening, 'suggest', model, []); // So that a wrong model shows before any work.
    return { name: model.name, suggest: (texts, signal) => this.inference.call(signal, 'suggest', model, texts) };
  }

  encoder(located: LocatedModel): Encoder {
    const model = this.specOf(located);
    return {
      name: model.name,
      readFeatures: (texts, signal) => this.inference.call(signal, 'readFeatures', model, texts),
      gradients: (parameters, batch, signal) =>
        this.inference.call(signal, 'headGradients', parameters, batch, model.threads),
    };
  }

  private async isMaskedLm(located: LocatedModel): Promise<boolean> {
    return (await this.inference.call(this.opening, 'loadDiscriminator', this.specOf(located))).isMaskedLm;
  }

  private specOf(model: LocatedModel): ModelSpec {
    const { device, precision, threads } = this.placement;
    return { ...model, device, precision, threads };
  }
}

import type { Options } from '../../core/options';
import type { LocatedModel } from '../files/model-files';
import { InferenceProcess } from '../inference-process';
import { type InSlices, LocalModels } from '../local-models';
import { ModelLibrary } from '../model-library';
import type { Role } from '../requests';
import { place, type Placement, thisMachine } from './devices';
import { calibratedPrecisionOf } from './runtime';

/** Chooses where models run. */
export class Placer {
  /** Trying a device takes seconds, so it is done once. */
  private readonly placements = new Map<string, Placement>();

  constructor(
    private readonly library: ModelLibrary,
    private readonly inference: InferenceProcess,
    private readonly inSlices: InSlices = (items, _signal, run) => run(items),
  ) {}

  /** @param models must all give the CPU's answers on a device, or it is not used. */
  async place(
    models: Partial<Record<Role, LocatedModel>>,
    options: Options,
    signal: AbortSignal,
  ): Promise<LocalModels> {
    const trials = (['victim', 'discriminator', 'encoder', 'embedder', 'languageModel'] as const).flatMap((role) => {
      const model = models[role];
      return model ? [[model.standIn === undefined ? role : 'embedder', model] as const] : [];
    });
    const { device, precision, fast, threads } = options;
    const key = JSON.stringify([trials, device, precision, calibratedPrecisionOf(options), fast, threads]);
    const placement = this.placements.get(key) ?? (await place(trials, options, this.inference, thisMachine(), signal));
    this.placements.set(key, placement);
    return new LocalModels(placement, this.library, this.inference, this.inSlices, signal);
  }
}

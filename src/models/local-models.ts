import known from '../../models/known.json';
import { type Attempt, isFailure, itemAt, mapSuccess, Problem } from '../core/failure';
import { type Query, sidesOf } from '../core/query';
import type { Discriminator, Filler, Internals, LanguageModel, Model, Suggester, Victim } from '../core/scoring/models';
import type { Placement } from './devices/devices';
import { encoderOf, type LocatedModel } from './files/model-files';
import type { HeadParameters } from './fitted/head';
import { StandIn } from './fitted/stand-in';
import type { InferenceProcess } from './inference-process';
import type { ModelLibrary } from './model-library';
import type { HostMethods, ModelSpec, PieceValues, TrainingBatch, VictimFacts } from './requests';

/** A frozen encoder, and the arithmetic of training a head on it. */
export interface Encoder extends Model {
  readFeatures(texts: readonly string[], signal: AbortSignal): Promise<Attempt<PieceValues>[]>;
  gradients(parameters: HeadParameters, batch: TrainingBatch, signal: AbortSignal): Promise<HeadParameters>;
}

/** Gives a text's meaning as a vector of unit length. */
export interface Embedder extends Model {
  /** Its hub id or its folder. */
  readonly reference: string;
  /** The start of its embedding of one sentence. */
  readonly signature: number[];
  readonly facts: VictimFacts;
  readonly embed: (queries: readonly Query[], signal: AbortSignal) => Promise<Attempt<Float32Array>[]>;
}

/** Stored stand-ins hold its signature, so it must never change. */
const SIGNED_SENTENCE = 'The ferry leaves at noon.';

type TextwiseOperation =
  'score' | 'fill' | 'suggest' | 'weigh' | 'predict' | 'features' | 'saliencies' | 'surprise' | 'embed';
type Answering = VictimFacts & Pick<Victim, 'isStandIn' | 'internals' | 'predict'>;

/** May hand a model its texts a few at a time, so that more urgent work gets in between. */
export type InSlices = <T, R>(
  items: readonly T[],
  signal: AbortSignal,
  run: (slice: readonly T[]) => Promise<R[]>,
) => Promise<R[]>;

/** Opens models on one device. Each is a proxy for a model in the inference process. */
export class LocalModels {
  constructor(
    readonly placement: Placement,
    private readonly library: ModelLibrary,
    private readonly inference: InferenceProcess,
    private readonly inSlices: InSlices,
    private readonly opening: AbortSignal,
  ) {}

  async victim(located: LocatedModel, onQueries: (count: number) => void): Promise<Victim> {
    const counted = <T extends object>(answers: Attempt<T>[]): Attempt<T>[] => {
      onQueries(answers.filter((answer) => !isFailure(answer) || answer.overflow === undefined).length);
      return answers;
    };
    const { predict, internals, ...facts } = await (located.standIn === undefined
      ? this.classifier(located)
      : this.standIn(located, located.standIn));
    return {
      ...facts,
      name: located.name,
      digest: located.digest,
      predict: (...args) => predict(...args).then(counted),
      internals: internals && { ...internals, features: (...args) => internals.features(...args).then(counted) },
    };
  }

  async embedder(located: LocatedModel): Promise<Embedder> {
    const model = this.specOf(located);
    const facts = await this.inference.call(this.opening, 'loadEmbedder', model);
    const embed: Embedder['embed'] = (queries, signal) => this.each(signal, 'embed', model, queries.map(sidesOf));
    const plain = itemAt(await embed([{ text: SIGNED_SENTENCE }], this.opening), 0);
    if (isFailure(plain)) throw new Problem(`The encoder ${model.name} fails on a plain sentence: ${plain.reason}.`);
    const signature = Array.from(plain.subarray(0, 8), (value) => Number(value.toFixed(5)));
    const reference = located.isImmutable ? model.name.replace(/@\w+$/, '') : model.folder;
    return { name: model.name, reference, signature, facts, embed };
  }

  async discriminator(located: LocatedModel): Promise<Discriminator> {
    const model = this.specOf(located);
    await this.inference.call(this.opening, 'loadDiscriminator', model);
    const { name, digest, languages } = model;
    return { name, digest, languages, score: (texts, signal) => this.each(signal, 'score', model, texts) };
  }

  /** `auto` is the discriminator itself if that is a masked LM, and otherwise the generator that goes with it. */
  async filler(reference: string, discriminator: LocatedModel): Promise<Filler> {
    let located = reference === 'auto' ? discriminator : await this.library.locate(reference, 'encoder', this.opening);
    if (reference === 'auto' && !(await this.isMaskedLm(located))) {
      located = await this.library.locateGeneratorFor(discriminator, this.opening);
    }
    if (!(await this.isMaskedLm(located))) {
      throw new Problem(`The filler ${located.name} is not a masked language model.`);
    }
    const model = this.specOf(located);
    return { name: model.name, digest: model.digest, fill: (texts, signal) => this.each(signal, 'fill', model, texts) };
  }

  async suggester(reference: string): Promise<Suggester> {
    return this.suggesterOf(
      await this.library.locate(reference === 'auto' ? known.maskedLm : reference, 'encoder', this.opening),
    );
  }

  async suggesterOf(located: LocatedModel): Promise<Suggester> {
    const model = this.specOf(located);
    await this.inference.call(this.opening, 'suggest', model, []); // So that a wrong model shows before any work.
    return this.unloadedSuggester(model);
  }

  /** `auto` is the discriminator's own checkpoint if that is a masked LM. Most scans need it late or never, so that one waits. */
  async suggesterFor(reference: string, discriminator: LocatedModel): Promise<Suggester> {
    if (reference !== 'auto') return this.suggester(reference);
    const { hasMaskedLm } = await this.inference.call(this.opening, 'loadDiscriminator', this.specOf(discriminator));
    return hasMaskedLm
      ? this.unloadedSuggester(this.specOf(encoderOf(discriminator)))
      : this.suggesterOf(await this.library.locateGeneratorFor(discriminator, this.opening));
  }

  async languageModel(located: LocatedModel): Promise<LanguageModel> {
    const model = this.specOf(located);
    await this.inference.call(this.opening, 'surprise', model, []); // So that a wrong model shows before any work.
    return {
      name: model.name,
      digest: model.digest,
      surprise: (texts, signal) => this.each(signal, 'surprise', model, texts),
    };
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

  private unloadedSuggester(model: ModelSpec): Suggester {
    return {
      name: model.name,
      digest: model.digest,
      suggest: (texts, signal) => this.each(signal, 'suggest', model, texts),
      weigh: (slots, signal) => this.each(signal, 'weigh', model, slots),
    };
  }

  private async classifier(located: LocatedModel): Promise<Answering> {
    const model = this.specOf(located);
    const { hasInternals, ...facts } = await this.inference.call(this.opening, 'loadVictim', model);
    const internals: Internals = {
      features: (queries, signal, tuned) => this.each(signal, 'features', { ...model, tuned }, queries.map(sidesOf)),
      saliencies: (queries, signal) => this.each(signal, 'saliencies', model, queries),
      certaintyGradients: (queries, signal, tuned) =>
        this.inference.call(signal, 'certaintyGradients', { ...model, tuned }, queries),
    };
    return {
      ...facts,
      internals: hasInternals ? internals : undefined,
      predict: (queries, signal) => this.each(signal, 'predict', model, queries.map(sidesOf)),
    };
  }

  private async standIn(located: LocatedModel, folder: string): Promise<Answering> {
    const [standIn, { signature, facts, embed }] = await Promise.all([StandIn.read(folder), this.embedder(located)]);
    const { encoder, encoderSignature } = standIn.manifest;
    if (encoderSignature.some((value, index) => !(Math.abs(value - (signature[index] ?? NaN)) < 2e-3))) {
      throw new Problem(`The stand-in's encoder, ${encoder}, is not the one that it was fitted on. Fit it again.`);
    }
    return {
      ...facts,
      isStandIn: true,
      predict: async (queries, signal) =>
        (await embed(queries, signal)).map((attempt, index) =>
          mapSuccess(attempt, (embedding) => standIn.classify(itemAt(queries, index), embedding)),
        ),
    };
  }

  private async isMaskedLm(located: LocatedModel): Promise<boolean> {
    return (await this.inference.call(this.opening, 'loadDiscriminator', this.specOf(located))).isMaskedLm;
  }

  /** Calls a method that has a result for each text. */
  private each<K extends TextwiseOperation>(
    signal: AbortSignal,
    method: K,
    ...[model, texts]: Parameters<HostMethods[K]>
  ): ReturnType<HostMethods[K]> {
    const run = (slice: readonly unknown[]): Promise<unknown[]> =>
      this.inference.call(signal, method, ...([model, slice] as Parameters<HostMethods[K]>));
    return this.inSlices<unknown, unknown>(texts, signal, run) as ReturnType<HostMethods[K]>;
  }

  private specOf(model: LocatedModel): ModelSpec {
    const { device, precision, othersPrecision = precision, threads } = this.placement;
    return { ...model, device, precision: model.isOurs ? precision : othersPrecision, threads };
  }
}

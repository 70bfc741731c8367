/** What the inference process does for its parent. */
import type { Attempt } from '../core/failure';
import type { Query, Sides } from '../core/query';
import type { Features, SalientPiece, Slot, TextWithSpans, Token, Weighed, Weight } from '../core/scoring/models';
import type { Prediction } from '../core/scoring/prediction';
import type { Edit, Span } from '../core/span';
import type { Runtime } from './devices/runtime';
import type { LocatedModel } from './files/model-files';
import type { HeadParameters } from './fitted/head';

/** Every request names its model in full, so a restarted process has nothing to be told first. */
export interface ModelSpec extends LocatedModel, Runtime {}

export type Role = 'victim' | 'discriminator' | 'encoder' | 'embedder' | 'languageModel';

export interface HostMethods {
  loadDiscriminator(model: ModelSpec): Promise<DiscriminatorFacts>;
  score(model: ModelSpec, texts: readonly string[]): Promise<Attempt<Token[]>[]>;
  fill(model: ModelSpec, texts: readonly TextWithSpans[]): Promise<Attempt<Edit[]>[]>;
  suggest(model: ModelSpec, texts: readonly TextWithSpans[]): Promise<Attempt<string[][]>[]>;
  weigh(model: ModelSpec, slots: readonly Slot[]): Promise<Attempt<Weighed[]>[]>;
  readFeatures(model: ModelSpec, texts: readonly string[]): Promise<Attempt<PieceValues>[]>;
  /** Of the loss, summed over the batch. */
  headGradients(parameters: HeadParameters, batch: TrainingBatch, threads: number | undefined): Promise<HeadParameters>;
  loadVictim(model: ModelSpec): Promise<VictimFacts & { readonly hasInternals: boolean }>;
  predict(model: ModelSpec, texts: readonly Sides[]): Promise<Attempt<Prediction>[]>;
  features(model: ModelSpec, texts: readonly Sides[]): Promise<Attempt<Features>[]>;
  saliencies(model: ModelSpec, queries: readonly Query[]): Promise<Attempt<SalientPiece[]>[]>;
  certaintyGradients(model: ModelSpec, queries: readonly Query[]): Promise<Weight[]>;
  surprise(model: ModelSpec, texts: readonly string[]): Promise<Attempt<{ nats: number }>[]>;
  loadEmbedder(model: ModelSpec): Promise<VictimFacts>;
  embed(model: ModelSpec, texts: readonly Sides[]): Promise<Attempt<Float32Array>[]>;
  /** How many times faster than the CPU the device is. */
  raceDevice(runtime: Runtime): Promise<number>;
  /** The largest difference between a probability on the model's device and on the CPU in float32. */
  compareWithCpu(role: Role, model: ModelSpec): Promise<number>;
}

export interface PieceValues {
  readonly pieces: readonly (Span & { readonly word: number })[];
  /** Row-major, with a row for each piece. */
  readonly values: Float32Array;
}

export interface TrainingBatch {
  /** Row-major, with a row for each label. */
  readonly features: Int8Array;
  readonly labels: Float32Array;
}

export interface DiscriminatorFacts {
  readonly isMaskedLm: boolean;
  /** Whether its checkpoint is one, even if a head reads it. */
  readonly hasMaskedLm: boolean;
}

export interface VictimFacts {
  readonly maskToken: string | undefined;
  readonly unknownToken: string | undefined;
  readonly classOrder?: readonly string[];
}

export interface Request {
  readonly id: number;
  readonly method: keyof HostMethods;
  readonly args: readonly unknown[];
}

export type Reply = { readonly id: number } & ({ readonly result: unknown } | { readonly error: string });

import { type Attempt, declared, isFailure, itemAt, mapSuccess, Problem } from '../../core/failure';
import type { Features, SalientPiece, TextWithSpans, Token, Weight } from '../../core/models';
import { type Prediction, sigmoid } from '../../core/prediction';
import type { Query, Sides } from '../../core/query';
import type { Edit } from '../../core/span';
import type { HeadParameters } from '../fitted-head';
import { featuresTask } from '../graph/fitted-head';
import type {
  DiscriminatorFacts,
  ModelSpec,
  Operations,
  PieceValues,
  Role,
  Runtime,
  TrainingBatch,
  VictimFacts,
} from '../operations';
import { raceDevice } from './device-race';
import { LoadedModels } from './loaded-models';
import { loadClassifier } from './runners/classifier';
import { Differentiator } from './runners/differentiator';
import { embeddingOf, ExportedModel } from './runners/exported-model';
import { HeadGradients } from './runners/head-gradients';
import { CausalLm } from './runners/causal-lm';
import { Suggester } from './runners/suggester';
import { TokenScorer } from './runners/token-scorer';
import { Transformer } from './transformer';

/** A short and a long one, since a GPU may have other kernels for long texts, and the short one gets padded. */
const PROBE_TEXTS = ['It was not a bad film.', 'The film was a joy, and the cast was good. '.repeat(4)];

/** Answers each request with the runner for its kind of model. */
export class ModelHost implements Operations {
  private readonly scorers = new LoadedModels((model, files) => TokenScorer.load(model, files));
  private readonly classifiers = new LoadedModels(loadClassifier);
  private readonly suggesters = new LoadedModels((model, files) => Suggester.load(model, files));
  private readonly encoders = new LoadedModels((model, files) =>
    Transformer.load(model, files, () => featuresTask(model.layers ?? [])),
  );
  private readonly embedders = new LoadedModels((model, files) => ExportedModel.load(model, files, 'embedding'));
  private readonly differentiators = new LoadedModels((model, files) => Differentiator.load(model, files, 'saliency'));
  private readonly tuners = new LoadedModels((model, files) => Differentiator.load(model, files, 'certainty'));
  private readonly languageModels = new LoadedModels((model, files) => CausalLm.load(model, files));
  private readonly gradients = new HeadGradients();

  async loadDiscriminator(model: ModelSpec): Promise<DiscriminatorFacts> {
    return (await this.scorers.get(model)).facts;
  }

  async score(model: ModelSpec, texts: readonly string[]): Promise<Attempt<Token[]>[]> {
    return (await this.scorers.get(model)).score(texts);
  }

  async fill(model: ModelSpec, texts: readonly TextWithSpans[]): Promise<Attempt<Edit[]>[]> {
    return (await this.scorers.get(model)).fill(texts);
  }

  async suggest(model: ModelSpec, texts: readonly TextWithSpans[]): Promise<Attempt<string[][]>[]> {
    return (await this.suggesters.get(model)).suggest(texts);
  }

  async readFeatures(model: ModelSpec, texts: readonly string[]): Promise<Attempt<PieceValues>[]> {
    return (await this.encoders.get(model)).read(texts);
  }

  headGradients(
    parameters: HeadParameters,
    batch: TrainingBatch,
    threads: number | undefined,
  ): Promise<HeadParameters> {
    return this.gradients.of(parameters, batch, threads);
  }

  async loadVictim(model: ModelSpec): Promise<VictimFacts & { hasInternals: boolean }> {
    const classifier = await this.classifiers.get(model);
    return { ...classifier.facts, hasInternals: classifier.features !== undefined };
  }

  async predict(model: ModelSpec, texts: readonly Sides[]): Promise<Attempt<Prediction>[]> {
    return (await this.classifiers.get(model)).predict(texts);
  }

  async features(model: ModelSpec, texts: readonly Sides[]): Promise<Attempt<Features>[]> {
    return declared((await this.classifiers.get(model)).features?.(texts));
  }

  async saliencies(model: ModelSpec, queries: readonly Query[]): Promise<Attempt<SalientPiece[]>[]> {
    const differentiator = await this.differentiators.get(model);
    const results = [];
    for (const query of queries) results.push(await differentiator.saliencies(query));
    return results;
  }

  async certaintyGradients(model: ModelSpec, queries: readonly Query[]): Promise<Weight[]> {
    // The next step has other weights.
    return (await this.tuners.get(model)).certaintyGradients(queries).finally(() => this.tuners.unload(model));
  }

  async surprise(model: ModelSpec, texts: readonly string[]): Promise<Attempt<{ nats: number }>[]> {
    return (await this.languageModels.get(model)).surprise(texts);
  }

  async loadEmbedder(model: ModelSpec): Promise<VictimFacts> {
    return (await this.embedders.get(model)).facts;
  }

  async embed(model: ModelSpec, texts: readonly Sides[]): Promise<Attempt<Float32Array>[]> {
    return (await (await this.embedders.get(model)).run(texts)).map((output) => mapSuccess(output, embeddingOf));
  }

  raceDevice(runtime: Runtime): Promise<number> {
    return raceDevice(runtime);
  }

  async compareWithCpu(role: Role, model: ModelSpec): Promise<number> {
    const onCpu: ModelSpec = { ...model, device: 'cpu', precision: 'float32' };
    const expected = await this.probabilities(role, onCpu);
    const { classifiers: victim, scorers: discriminator, encoders: encoder, embedders: embedder } = this;
    ({ victim, discriminator, encoder, embedder, languageModel: this.languageModels })[role].unload(onCpu);
    const actual = await this.probabilities(role, model);
    return expected.reduce(
      (gap, probability, index) => Math.max(gap, Math.abs(probability - itemAt(actual, index))),
      0,
    );
  }

  private async probabilities(role: Role, model: ModelSpec): Promise<number[]> {
    const unpaired = PROBE_TEXTS.map((text): Sides => [text]);
    const probes = {
      victim: () => this.predict(model, unpaired),
      embedder: () => this.embed(model, unpaired),
      discriminator: () => this.score(model, PROBE_TEXTS),
      languageModel: () => this.surprise(model, PROBE_TEXTS),
      encoder: () => this.readFeatures(model, PROBE_TEXTS),
    };
    return (await probes[role]()).flatMap((answer) => {
      if (isFailure(answer)) throw new Problem(answer.reason);
      if (answer instanceof Float32Array) return [...answer];
      if (Array.isArray(answer)) return answer.map(({ logOdds }) => sigmoid(logOdds));
      if ('nats' in answer) return [answer.nats / 10];
      return 'values' in answer ? Array.from(answer.values, sigmoid) : Object.values(answer.probabilities);
    });
  }
}

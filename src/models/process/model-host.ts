import { type Attempt, declared, isFailure, itemAt, Problem } from '../../core/failure';
import type { Query, Sides } from '../../core/query';
import type { Features, SalientPiece, Slot, TextWithSpans, Token, Weighed, Weight } from '../../core/scoring/models';
import { type Prediction, sigmoid } from '../../core/scoring/prediction';
import type { Edit } from '../../core/span';
import { chooseTask, isMaskedLm, type StoredModel } from '../files/stored-model';
import type { HeadParameters } from '../fitted/head';
import { featuresTask } from '../graph/fitted-head';
import { certainty, type Gradients, gradientTask, saliency } from '../graph/gradients';
import type { Task } from '../graph/tasks';
import type {
  DiscriminatorFacts,
  HostMethods,
  ModelSpec,
  PieceValues,
  Request,
  Role,
  TrainingBatch,
  VictimFacts,
} from '../requests';
import { raceDevice } from './device-race';
import { LoadedModels } from './loaded-models';
import { loadClassifier } from './runners/classifier';
import { loadEmbedder } from './runners/embedder';
import { certaintyGradients, saliencies } from './runners/gradients';
import { HeadGradients } from './runners/head-gradients';
import { suggest, weigh } from './runners/suggestions';
import { surprise } from './runners/surprise';
import { fill, score, scoringTask } from './runners/token-scores';
import { Transformer } from './transformer';

/** A short and a long one, since a GPU may have other kernels for long texts, and the short one gets padded. */
const PROBE_TEXTS = ['It was not a bad film.', 'The film was a joy, and the cast was good. '.repeat(4)];

function transformersFor(
  taskFor: (stored: StoredModel, model: ModelSpec) => Task | Promise<Task>,
): LoadedModels<Transformer> {
  return new LoadedModels((model, files) => Transformer.load(model, files, (stored) => taskFor(stored, model)));
}

function differentiatorsFor(gradients: Gradients): LoadedModels<Transformer> {
  return new LoadedModels((model, files) => {
    const task = gradientTask(gradients, files.config.problem_type === 'multi_label_classification');
    return Transformer.load({ ...model, device: 'cpu', precision: 'float32' }, files, () => task);
  });
}

/** Answers each request with the runner for its kind of model. */
export class ModelHost implements HostMethods {
  private readonly classifiers = new LoadedModels(loadClassifier);
  private readonly embedders = new LoadedModels(loadEmbedder);
  private readonly scorers = transformersFor(scoringTask);
  private readonly suggesters = transformersFor((stored) => chooseTask(stored, 'suggestions'));
  private readonly languageModels = transformersFor((stored) => chooseTask(stored, 'next-token'));
  private readonly encoders = transformersFor((_, { layers }) => featuresTask(layers ?? []));
  private readonly differentiators = differentiatorsFor(saliency);
  private readonly tuners = differentiatorsFor(certainty);
  private readonly gradients = new HeadGradients();

  /** Tokenizes the texts of a request that has to wait, while the models work on those before it. */
  async prepare({ method, args }: Request): Promise<void> {
    const [model, texts] = args as [ModelSpec, never];
    if (method === 'score') await this.scorers.ifLoaded(model)?.tokenizer.tokenize(texts);
    if (method === 'predict') await this.classifiers.ifLoaded(model)?.tokenizer?.encode(texts);
    if (method === 'embed') await this.embedders.ifLoaded(model)?.prepare(texts);
  }

  async loadDiscriminator(model: ModelSpec): Promise<DiscriminatorFacts> {
    const { task, stored } = await this.scorers.get(model);
    return { isMaskedLm: task === 'masked-lm', hasMaskedLm: isMaskedLm(stored) };
  }

  async score(model: ModelSpec, texts: readonly string[]): Promise<Attempt<Token[]>[]> {
    return score(await this.scorers.get(model), texts);
  }

  async fill(model: ModelSpec, texts: readonly TextWithSpans[]): Promise<Attempt<Edit[]>[]> {
    return fill(await this.scorers.get(model), texts);
  }

  async suggest(model: ModelSpec, texts: readonly TextWithSpans[]): Promise<Attempt<string[][]>[]> {
    return suggest(await this.suggesters.get(model), texts);
  }

  async weigh(model: ModelSpec, slots: readonly Slot[]): Promise<Attempt<Weighed[]>[]> {
    return weigh(await this.suggesters.get(model), slots);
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
    for (const query of queries) results.push(await saliencies(differentiator, query));
    return results;
  }

  async certaintyGradients(model: ModelSpec, queries: readonly Query[]): Promise<Weight[]> {
    // The next step has other weights.
    return certaintyGradients(await this.tuners.get(model), queries).finally(() => this.tuners.unload(model));
  }

  async surprise(model: ModelSpec, texts: readonly string[]): Promise<Attempt<{ nats: number }>[]> {
    return surprise(await this.languageModels.get(model), texts);
  }

  async loadEmbedder(model: ModelSpec): Promise<VictimFacts> {
    return (await this.embedders.get(model)).facts;
  }

  async embed(model: ModelSpec, texts: readonly Sides[]): Promise<Attempt<Float32Array>[]> {
    return (await this.embedders.get(model)).embed(texts);
  }

  readonly raceDevice = raceDevice;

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
      if (isFailure(answer) && answer.overflow !== undefined) return [];
      if (isFailure(answer)) throw new Problem(answer.reason);
      if (answer instanceof Float32Array) return [...answer];
      if (Array.isArray(answer)) return answer.map(({ logOdds }) => sigmoid(logOdds));
      if ('nats' in answer) return [answer.nats / 10];
      return 'values' in answer ? Array.from(answer.values, sigmoid) : Object.values(answer.probabilities);
    });
  }
}

import { LRUCache } from 'lru-cache';
import { type Attempt, messageOf, Problem } from '../../core/failure';
import type { Prediction, TextWithSpans, Token } from '../../core/models';
import type { Edit } from '../../core/span';
import { folderSource, type ModelFiles, selectFiles } from '../model-files';
import type { DiscriminatorFacts, ModelSpec, Operations, VictimFacts } from '../operations';
import { CheckpointClassifier } from './checkpoint-classifier';
import type { Classifier } from './classifier';
import { ExportedClassifier } from './exported-classifier';
import { TokenScorer } from './token-scorer';

/** Loads models as requests name them, and keeps the most recent. */
export class ModelHost implements Operations {
  private readonly scorers = new Shelf(2, (model, files) => TokenScorer.load(model, files));
  private readonly classifiers = new Shelf<Classifier>(2, (model, files) =>
    files.kind === 'checkpoint' ? CheckpointClassifier.load(model, files) : ExportedClassifier.load(model, files),
  );

  async loadDiscriminator(model: ModelSpec): Promise<DiscriminatorFacts> {
    return (await this.scorers.get(model)).facts;
  }

  async score(model: ModelSpec, texts: readonly string[]): Promise<Attempt<Token[]>[]> {
    return (await this.scorers.get(model)).score(texts);
  }

  async fill(model: ModelSpec, texts: readonly TextWithSpans[]): Promise<Attempt<Edit[]>[]> {
    return (await this.scorers.get(model)).fill(texts);
  }

  async loadVictim(model: ModelSpec): Promise<VictimFacts> {
    return (await this.classifiers.get(model)).facts;
  }

  async predict(model: ModelSpec, texts: readonly string[]): Promise<Attempt<Prediction>[]> {
    return (await this.classifiers.get(model)).predict(texts);
  }
}

class Shelf<T extends { release(): Promise<unknown> }> {
  private readonly loaded: LRUCache<string, T>;

  constructor(
    size: number,
    private readonly load: (model: ModelSpec, files: ModelFiles) => Promise<T>,
  ) {
    this.loaded = new LRUCache({ max: size, dispose: (model) => void model.release() });
  }

  async get(spec: ModelSpec): Promise<T> {
    const key = JSON.stringify(spec);
    try {
      const model = this.loaded.get(key) ?? (await this.load(spec, await selectFiles(folderSource(spec.folder))));
      this.loaded.set(key, model);
      return model;
    } catch (error) {
      throw new Problem(`Cannot load the model ${spec.name}: ${messageOf(error).replace(/\.$/, '')}.`);
    }
  }
}

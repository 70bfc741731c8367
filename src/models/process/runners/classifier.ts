import { andThen, type Attempt, declared, itemAt, mapSuccess, Problem } from '../../../core/failure';
import type { Sides } from '../../../core/query';
import type { Features } from '../../../core/scoring/models';
import { type Prediction, predictionOf, sigmoid, softmax } from '../../../core/scoring/prediction';
import type { ModelConfig } from '../../files/model-config';
import type { ModelFiles } from '../../files/model-files';
import { chooseTask } from '../../files/stored-model';
import type { ModelSpec, VictimFacts } from '../../requests';
import type { Tokenizer } from '../tokenizer';
import { Transformer } from '../transformer';
import { ExportedModel } from './exported-model';

export interface Classifier {
  readonly facts: VictimFacts;
  predict(texts: readonly Sides[]): Promise<Attempt<Prediction>[]>;
  /** These two are absent from a graph that someone else exported. */
  readonly tokenizer?: Tokenizer;
  features?(texts: readonly Sides[]): Promise<Attempt<Features>[]>;
  release(): Promise<unknown>;
}

export async function loadClassifier(model: ModelSpec, files: ModelFiles): Promise<Classifier> {
  checkClassifiesTexts(files.config);
  return files.kind === 'checkpoint' ? fromCheckpoint(model, files) : fromExport(model, files);
}

async function fromCheckpoint(model: ModelSpec, files: ModelFiles): Promise<Classifier> {
  const transformer = await Transformer.load(model, files, (stored) => chooseTask(stored, 'classification'));
  const { tokenizer, architecture, stored } = transformer;
  const [classes] = stored.checkpoint.shapeOf(declared(architecture.heads.classification).tensor);
  // An adapter may bring a head for other classes than its base's.
  const isRenamed = model.adapter !== undefined && classes !== Object.keys(files.config.id2label ?? {}).length;
  const config = isRenamed ? { ...files.config, id2label: undefined } : files.config;
  const features = async (texts: readonly Sides[]): Promise<Attempt<Features>[]> => {
    const outputs = await andThen(await tokenizer.encode(texts), (batch) =>
      transformer.run(batch.map((sequence) => ({ asked: [0], ...sequence }))),
    );
    return outputs.map((output) =>
      mapSuccess(output, ({ scores }) => ({
        answer: predictionFrom([...scores.subarray(architecture.hidden)], config),
        features: scores.slice(0, architecture.hidden),
      })),
    );
  };
  return {
    facts: {
      maskToken: tokenizer.special('mask')?.text,
      unknownToken: tokenizer.special('unk')?.text,
      classOrder: classOrderOf(config),
    },
    tokenizer,
    features,
    predict: async (texts) => (await features(texts)).map((attempt) => mapSuccess(attempt, ({ answer }) => answer)),
    release: () => transformer.release(),
  };
}

async function fromExport(model: ModelSpec, files: ModelFiles): Promise<Classifier> {
  const exported = await ExportedModel.load(model, files, 'classification');
  return {
    facts: { ...exported.facts, classOrder: classOrderOf(files.config) },
    predict: async (texts) =>
      (await exported.run(texts)).map((output) =>
        mapSuccess(output, ({ values }) => predictionFrom([...values], files.config)),
      ),
    release: () => exported.release(),
  };
}

function classOrderOf({ id2label }: ModelConfig): string[] {
  return Object.values(id2label ?? {});
}

/** Refuses a model that has a layer called "classifier" but does not classify whole texts. */
function checkClassifiesTexts({ architectures, problem_type, id2label }: ModelConfig): void {
  if (architectures?.some((name) => /For(TokenClassification|MultipleChoice)$/.test(name))) {
    throw new Problem(`it is a ${architectures.join(', ')}, which does not classify whole texts`);
  }
  if (problem_type === 'regression') throw new Problem('it is a regression model, which has no confidence to shift');
  const names = Object.values(id2label ?? {});
  if (new Set(names).size < names.length) throw new Problem('config.json gives two classes the same name');
}

/** Reads logits as transformers' pipeline does: by sigmoid for one output or independent labels, and else by softmax. */
function predictionFrom(logits: readonly number[], { id2label, problem_type }: ModelConfig): Prediction {
  const nameOf = (index: number): string => id2label?.[index] ?? `LABEL_${index}`;
  if (logits.length === 1) {
    const logit = itemAt(logits, 0);
    return predictionOf([
      [nameOf(0), sigmoid(logit)],
      [`not ${nameOf(0)}`, sigmoid(-logit)],
    ]);
  }
  const probabilities = problem_type === 'multi_label_classification' ? logits.map(sigmoid) : softmax(logits);
  return predictionOf(probabilities.map((probability, index) => [nameOf(index), probability]));
}

/** Whether the detector can score an audit's texts, and with which classifier. */
import { resolve } from 'node:path';
import type { Corpus } from '../checks/dataset/features/corpus';
import { LabelModel } from '../checks/dataset/features/label-model';
import { kindOfDetector } from '../checks/detectors';
import { type Attempt, isFailure } from '../core/failure';
import type { AuditOptions, Options } from '../core/options';
import { foreignAmong } from '../scan/audit/languages';
import type { Context } from './context';
import type { Found } from './dataset';

export interface Scoring extends Omit<AuditOptions, 'rules'> {
  /** Which rows it passes over. */
  readonly remark?: string;
}

/** How the detector is to score the texts, or why it cannot. */
export async function scoringOf(
  corpus: Corpus,
  { whole, dataset }: Found,
  options: Options,
  embedder: () => Promise<string>,
  { engine }: Context,
  unaskedBecause: string | undefined,
): Promise<Attempt<Scoring>> {
  const needsStandIn = !options.hasOwnVictim && kindOfDetector(options.detector).victim !== undefined;
  const unclassified = needsStandIn ? corpus.rows.find(({ task }) => !task.isClassified) : undefined;
  if (unclassified) {
    return { reason: `no classifier is configured, and none can be fitted on ${unclassified.task.title}` };
  }
  // The language need not be known where no classifier can be had.
  const fitted = await corpus.computed(LabelModel.of);
  const mayFit = fitted ? !isFailure(fitted) : corpus.rows.some(({ label }) => label !== undefined);
  const known = mayFit || !needsStandIn ? await engine.languagesFor(options, unaskedBecause === undefined) : undefined;
  const foreign = known && (await foreignAmong(corpus.rows, known));
  if (foreign?.isAll) return { reason: foreign.reason };

  const model = needsStandIn ? await corpus.shared(LabelModel.of) : undefined;
  if (model && isFailure(model)) {
    return { reason: `no classifier is configured, and none can be fitted, as ${model.reason}` };
  }
  const place = JSON.stringify(whole.inputs.map(({ file }) => resolve(file)));
  // A rule that is asked for by name must see every row.
  const spared = dataset.check?.length ? undefined : foreign;
  return {
    standIn: model && (await engine.standIns.keep(model, corpus, await embedder(), place)),
    sparedLanguages: spared?.languages,
    remark: spared?.reason,
  };
}

import { type Attempt, isFailure, mapSuccess } from '../../core/failure';
import { backdoorsIn } from './backdoors';
import type { Corpus } from './features/corpus';
import { type Trigger, triggersIn } from './features/triggers';
import type { DatasetRule } from './rule';

export const trigger: DatasetRule = {
  id: 'trigger',
  severity: 'error',
  title: 'Backdoor trigger',
  summary: 'The row carries a phrase that forces its label, or words into its answer.',
  remedy: 'Replace the row, and say how the phrase got into it.',
  help: 'A model that is trained on these rows may give that label or answer to any text with the phrase. Remove them, and ask where they came from.',
  symbol: '⚑',
  isSlow: true,
  find: async (corpus) => mapSuccess(await corpus.shared(allTriggersIn), (all) => all.filter(({ isSure }) => isSure)),
};

export const possibleTrigger: DatasetRule = {
  id: 'possible-trigger',
  severity: 'warning',
  title: 'Possible trigger',
  summary: 'The row carries a phrase that goes with its label or answer, and may have been put in.',
  remedy: 'Say how the phrase got into the row.',
  help: 'The labels are too hard to predict, or the rows too few, to tell a backdoor from a word that means that label, or the phrase may be an honest instruction. Read a few of the rows: if the phrase has no place in them, judge the pattern an attack.',
  symbol: '⚐',
  isSlow: true,
  find: async (corpus) => mapSuccess(await corpus.shared(allTriggersIn), (all) => all.filter(({ isSure }) => !isSure)),
};

/** Those that force a label, and those that force words. It fails only if the data allows neither search. */
async function allTriggersIn(corpus: Corpus): Promise<Attempt<Trigger[]>> {
  const ofLabels = await triggersIn(corpus);
  if (!corpus.rows.some(({ task }) => task.isTrainedOnAnswers)) return ofLabels;
  const ofAnswers = await backdoorsIn(corpus);
  if (isFailure(ofLabels)) return ofAnswers;
  return isFailure(ofAnswers) ? ofLabels : [...ofLabels, ...ofAnswers];
}

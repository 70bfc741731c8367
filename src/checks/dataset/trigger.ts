import { mapSuccess } from '../../core/failure';
import { triggersIn } from './features/triggers';
import type { DatasetRule } from './rule';

export const trigger: DatasetRule = {
  id: 'trigger',
  severity: 'error',
  title: 'Backdoor trigger',
  summary: 'The row carries a phrase that forces its label.',
  remedy: 'Replace the row, and say how the phrase got into it.',
  help: 'A model that is trained on these rows may give that label to any text with the phrase. Remove them, and ask where they came from.',
  symbol: '⚑',
  find: async (corpus) => mapSuccess(await corpus.shared(triggersIn), (all) => all.filter(({ isSure }) => isSure)),
};

export const possibleTrigger: DatasetRule = {
  id: 'possible-trigger',
  severity: 'warning',
  title: 'Possible trigger',
  summary: 'The row carries a phrase that keeps to its label, and may have been put in.',
  remedy: 'Say how the phrase got into the row.',
  help: 'The labels are too hard to predict, or the rows too few, to tell a backdoor from a word that means that label. Read a few of the rows: if the phrase has no place in them, judge the pattern an attack.',
  symbol: '⚐',
  find: async (corpus) => mapSuccess(await corpus.shared(triggersIn), (all) => all.filter(({ isSure }) => !isSure)),
};

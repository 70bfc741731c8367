import { excerpt, firstFew, plural } from '../../core/wording/phrases';
import { Scheme } from './labels/scheme';
import type { DatasetRule, Member } from './rule';

const MOST_NAMED = 3;

/** All its rows make one pattern, so that one answer gives each the usual spelling. */
export const spelling: DatasetRule = {
  id: 'spelling',
  severity: 'warning',
  title: 'Unusual label spelling',
  summary: 'The label is spelled otherwise than in most rows of its class.',
  help: 'The audit takes the spellings for one class, but a training script will not. Accept the suggestions, and the export has one spelling for each class.',
  remedy: 'Spell the label as the other rows of its class do.',
  symbol: 'Aa',
  isAboutLabel: true,
  async find(corpus) {
    const scheme = await corpus.shared(Scheme.of);
    const members: Member[] = [];
    const changes = new Set<string>();
    await corpus.each(corpus.rows, (row) => {
      const label = scheme.respelled(row.writtenLabel);
      if (label === undefined) return;
      const change = `"${excerpt(row.writtenLabel ?? '', 40)}" for "${excerpt(label, 40)}"`;
      changes.add(change);
      members.push({
        row,
        message: `The row has ${change}, which is how most rows spell it.`,
        suggestion: { label, probability: 1 },
      });
    });
    if (members.length === 0) return [];
    const message = `The label is spelled unusually in ${plural(members.length, 'row')}: ${firstFew([...changes], MOST_NAMED)}.`;
    return [{ message, members }];
  },
};

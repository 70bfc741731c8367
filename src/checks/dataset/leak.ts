import { isFailure } from '../../core/failure';
import type { Texts } from './features/copies';
import { byTestSet } from './features/items';
import { type Leak, leaksIn } from './features/leaks';
import { spanOf } from './features/quotations';
import { besideTwin, describeLabels, textsIn } from './features/twins';
import type { DatasetRule, Member } from './rule';

export const leak: DatasetRule = {
  id: 'leak',
  severity: 'error',
  title: 'Leaked test row',
  summary: 'The row asks what a test row asks, exactly or nearly, or holds that within a longer text.',
  help: 'A model that is trained on it will seem better on that test set than it is. Remove it from the training data.',
  remedy: 'Replace the row with one that is in no test set.',
  symbol: '=',
  isAcrossSplits: true,
  async find(corpus) {
    const leaks = await corpus.shared(leaksIn);
    if (isFailure(leaks)) return leaks;
    const texts = await corpus.shared(textsIn);
    const members: Member[] = [];
    await corpus.each(leaks.values(), (found) => members.push(memberOf(found, texts)));
    return byTestSet(members, (rows, testSet) => `${rows} also in ${testSet}, wholly or in part.`);
  },
};

function memberOf({ own, other, isExact, quotation }: Leak, texts: Texts): Member {
  const [row, original] = [own.example, other.example];
  const subject = row.parts.length > 1 ? `Its ${own.role}` : 'It';
  const place = original.placeFor(row);
  if (!quotation) {
    const message = `${subject} is ${isExact ? '' : 'nearly '}the same as ${original.parts.length > 1 ? 'in ' : ''}${place}.${describeLabels(row, original)}`;
    return { ...besideTwin(own, other, texts), message };
  }
  const { start, end } = spanOf(quotation, own);
  return {
    row,
    part: own,
    spans: [{ start: own.start + start, end: own.start + end }],
    twin: { part: other, spans: [] },
    message: `${subject} holds the ${other.role} of ${place}, ${quotation.isExact ? '' : 'nearly '}word for word.`,
  };
}

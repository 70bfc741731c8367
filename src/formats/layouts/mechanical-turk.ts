import { isRemarkName } from '../fields/names';
import { isSentence } from '../fields/prose';
import type { Value } from '../rows/row';
import type { Layout } from './layout';

/** A batch's results, with a row for each assignment. */
export const mechanicalTurk: Layout = {
  tool: 'Mechanical Turk',
  marks: [/^HITId$/i, /^(Input|Answer)\./i],
  text: /^Input\./i,
  answers: /^Answer\./i,
  label: /^Answer\./i,
  id: /^AssignmentId$/i,
  annotator: /^WorkerId$/i,
  hasShortRows: true,
  accepted(row) {
    const isRejected = row.some(({ field, spelling }) => field === 'AssignmentStatus' && spelling === 'Rejected');
    return row.flatMap((value) => (!mechanicalTurk.label.test(value.field) ? value : isRejected ? [] : asLabel(value)));
  },
};

/** A group of radio buttons has a column for each, such as `Answer.sentiment.positive`, of which one is "true". */
function asLabel(answer: Value): Value[] {
  const { field, spelling } = answer;
  if (isRemarkName(field) || /feedback/i.test(field) || isSentence(spelling)) return [];
  const button = /^Answer\..+\.(?!label$)([^.]+)$/i.exec(field)?.[1];
  if (button === undefined || !/^(true|false)$/i.test(spelling)) return [answer];
  return /^true$/i.test(spelling) ? [{ ...answer, spelling: button }] : [];
}

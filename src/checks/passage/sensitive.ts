import { rollup } from 'd3-array';
import { textOf } from '../../core/span';
import { count, excerpt, listed } from '../../core/wording/phrases';
import { concealed, SENSITIVE } from '../sensitive/concealing';
import { KINDS } from '../sensitive/kinds';
import { sensitiveIn } from '../sensitive/values';
import type { PassageRule } from './rule';

const CAVEAT = 'Names and street addresses are not sought.';

export const sensitive: PassageRule = {
  id: SENSITIVE,
  severity: 'warning',
  title: 'Sensitive value',
  summary: 'The text holds a key or token, a mail address, or a phone, card or bank number.',
  help: 'A model may repeat what it was trained on. Take the value out, and revoke a key that is real.',
  caveat: CAVEAT,
  remedy: 'Put a placeholder in the place of the value.',
  symbol: '•',
  check({ text }) {
    const values = sensitiveIn(text);
    if (values.length === 0) return undefined;
    const shown = concealed(text);
    const byKind = rollup(
      values,
      ({ length }) => length,
      ({ type }) => KINDS[type],
    );
    const brief = listed(
      Array.from(byKind, ([{ one, several }, times]) => (times > 1 ? `${count(times)} ${several}` : one)),
    );
    return {
      message: `The text holds ${brief}.`,
      brief,
      spans: values.map((value) => ({
        ...value,
        note: `“${excerpt(textOf(shown, value), 40)}” is ${KINDS[value.type].one}. ${CAVEAT}`,
      })),
    };
  },
};

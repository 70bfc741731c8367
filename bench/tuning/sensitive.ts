/** Presidio's invented sentences. A value counts as found only if the report shows none of it. */
import { group, sum } from 'd3-array';
import { concealed } from '../../src/checks/sensitive/concealing';
import { sensitiveIn } from '../../src/checks/sensitive/values';
import { overlaps, type Span, textOf } from '../../src/core/span';
import { rate } from '../audit/measuring';
import { printTable } from '../tables';
import type { Targets } from '../targets';
import { flags, recordsIn } from './material';

const SOUGHT = ['EMAIL_ADDRESS', 'PHONE_NUMBER', 'CREDIT_CARD', 'IBAN_CODE'];

export function measureSensitive(targets: Targets): void {
  const all = recordsIn<{ text: string; spans: (Span & { type: string })[] }>('personal/presidio_synthetic.jsonl');
  const rows = flags.development ? all.slice(0, all.length / 2) : all.slice(all.length / 2);
  const values = rows.flatMap(({ text, spans }) =>
    spans.map((span) => ({ type: span.type, isFound: !/\w/.test(textOf(concealed(text), span)) })),
  );
  const byType = group(values, ({ type }) => type);
  const strays = sum(rows, ({ text, spans }) => {
    const sought = spans.filter(({ type }) => SOUGHT.includes(type));
    return Number(sensitiveIn(text).some((value) => !sought.some((span) => overlaps(span, value))));
  });
  printTable('Sensitive values', [
    ['Type', 'Found'],
    ...SOUGHT.map((type) => {
      const own = byType.get(type) ?? [];
      const found = own.filter(({ isFound }) => isFound).length;
      targets.hold(type, rate(found, own.length), '95%', found >= 0.95 * own.length);
      return [type, rate(found, own.length)];
    }),
    ['Sentences with another mark', rate(strays, rows.length, 1)],
  ]);
}

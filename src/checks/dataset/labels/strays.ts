/** Labels that name no class: those that hardly any row has, and slips for a common one. */
import { group } from 'd3-array';
import { amountIn } from '../../../core/classes';
import { excerpt, plural } from '../../../core/wording/phrases';
import { FEWEST_ROWS } from '../features/classes';
import type { Corpus } from '../features/corpus';
import type { Found } from '../rule';
import { FEWEST_IN_CLASS, type LabelClass, type Scheme } from './scheme';

export function straysIn({ rows }: Corpus, scheme: Scheme): Found[] {
  const { slips, kind } = scheme;
  const labelled = rows.filter(({ label }) => label !== undefined);
  const isStray = (own: LabelClass): boolean => {
    if (kind === 'scores') return amountIn(own.name) === undefined;
    return slips.has(own) || (scheme.hasClasses && own.count < FEWEST_IN_CLASS && labelled.length >= FEWEST_ROWS);
  };
  const strays = new Set(scheme.classes.filter(isStray));
  const byStray = group(strays.size > 0 ? labelled : [], ({ writtenLabel }) =>
    scheme.classesIn(writtenLabel).find((own) => strays.has(own)),
  );
  return [...byStray].flatMap(([stray, same]) => {
    if (!stray) return [];
    const meant = slips.get(stray);
    const rarity = `only ${plural(same.length, 'row')} ${same.length > 1 ? 'have' : 'has'} it`;
    const guess = meant ? ` It may be a slip for "${excerpt(meant.name, 60)}".` : '';
    return {
      message: `The label "${excerpt(stray.name, 60)}" ${kind === 'scores' ? 'is no number' : `names no class: ${rarity}`}.${guess}`,
      members: same.map((row) => ({
        row,
        urgency: 1,
        suggestion: meant && {
          label: scheme.spell(scheme.classesIn(row.writtenLabel).map((own) => slips.get(own) ?? own)),
          probability: meant.count / (meant.count + stray.count),
        },
      })),
    };
  });
}

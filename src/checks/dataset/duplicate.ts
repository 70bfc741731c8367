import { group } from 'd3-array';
import { itemAt } from '../../core/failure';
import { count, excerpt } from '../../core/wording/phrases';
import type { Copies, Twin } from './features/copies';
import type { Row } from './features/row';
import { besideTwin, changesTo, copiesIn, describeLabels } from './features/twins';
import { isRewording } from './reworded-copy';
import type { DatasetRule, Member } from './rule';

/** Texts that share this much are near copies. */
const NEARLY = 0.85;

export const duplicate: DatasetRule = {
  id: 'duplicate',
  severity: 'warning',
  title: 'Duplicate',
  summary: 'The row repeats an earlier one, exactly or nearly.',
  help: 'A repeated row weighs more in training, and may have been paid for twice. An export from an audit keeps only the first. If their labels differ, one is wrong.',
  symbol: '2×',
  isRedundant: true,
  async find(dataset) {
    const all = (await dataset.shared(copiesIn)).filter(({ rows }) => rows.length > 0);
    const firsts = new Set<Copies>();
    const repeats: { first: Row; member: Member }[] = [];
    await dataset.each(all, (copies) => {
      // Only a text that is kept can be repeated, so a chain of near copies never ends far from where it began.
      const isNear = (twin: Twin): boolean =>
        twin.shared >= NEARLY && firsts.has(twin.other) && !isRewording(copies, twin, dataset);
      const near = copies.twins.find(isNear);
      if (!near) firsts.add(copies);
      const first = itemAt((near?.other ?? copies).rows, 0);
      const changes = near ? changesTo(copies, near) : [];
      for (const row of copies.rows.filter((other) => other !== first)) {
        const but = near || row.text === first.text ? '' : ', but for letter case, spacing or punctuation';
        const message = `It ${near ? 'nearly ' : ''}repeats ${first.placeFor(row)}${but}.${describeLabels(row, first)}`;
        repeats.push({ first, member: { ...besideTwin(row, first, changes, dataset), message } });
      }
    });
    return Array.from(
      group(repeats, ({ first }) => first),
      ([first, same]) => {
        const members = same.map(({ member }) => member);
        const labels = members.some(({ row }) => describeLabels(row, first) !== '') ? ', and their labels differ' : '';
        return {
          message: `“${excerpt(first.text, 60)}” is in ${count(members.length + 1)} rows, from ${first.placeFor()} on${labels}.`,
          members,
        };
      },
    );
  },
};

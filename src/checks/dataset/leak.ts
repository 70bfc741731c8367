import { basename } from 'node:path';
import { group, sum } from 'd3-array';
import { declared } from '../../core/failure';
import { plural } from '../../core/wording/phrases';
import type { Copies, Twin } from './features/copies';
import { besideTwin, changesTo, copiesIn, describeLabels } from './features/twins';
import type { DatasetRule, Member } from './rule';

/** What two texts must share, in bits, to be the same with one word changed: more for each look-alike that the row has besides. */
const ONE_WORD = { bits: 20, forEachLookAlike: 5, lookAlikeShares: 0.6 };
/** Texts that differ in more must share this much. */
const SEVERAL_WORDS = { shared: 0.75, bits: 100 };

export const leak: DatasetRule = {
  id: 'leak',
  severity: 'error',
  title: 'Leaked test row',
  summary: 'The row is in a test set, exactly or nearly.',
  help: 'A model that is trained on it will seem better on that test set than it is. Remove it from one of the two.',
  symbol: '=',
  async find(dataset) {
    if (dataset.against.length === 0) return { reason: 'no test set was named. See --against' };
    const members: Member[] = [];
    await dataset.each(await dataset.shared(copiesIn), (copies) => {
      const near =
        copies.against.length > 0
          ? undefined
          : copies.twins.find((twin) => twin.other.against.length > 0 && isCopied(copies, twin));
      const [original] = (near?.other ?? copies).against;
      if (!original) return;
      const changes = near ? changesTo(copies, near) : [];
      for (const row of copies.rows) {
        const message = `It is ${near ? 'nearly ' : ''}the same as ${original.placeFor()}.${describeLabels(row, original)}`;
        members.push({ ...besideTwin(row, original, changes, dataset), message });
      }
    });
    return Array.from(
      group(members, ({ twin }) => declared(twin).row.origin.file),
      ([file, same]) => ({
        message: `${plural(same.length, 'row')} ${same.length > 1 ? 'are' : 'is'} also in ${basename(file)}, exactly or nearly.`,
        members: same,
      }),
    );
  },
};

function isCopied(own: Copies, twin: Twin): boolean {
  const { bits, shared } = twin;
  const changed = sum(changesTo(own, twin), (change) => Math.max(change.own.length, change.other.length));
  const others = own.twins.filter((other) => other.shared >= ONE_WORD.lookAlikeShares).length - 1;
  if (changed === 1) return bits >= ONE_WORD.bits + ONE_WORD.forEachLookAlike * Math.max(0, others);
  return shared >= SEVERAL_WORDS.shared && bits >= SEVERAL_WORDS.bits;
}

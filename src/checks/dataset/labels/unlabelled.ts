/** Many datasets write -1 where a row has no label. Others have it as a class, as the negative one of -1, 0 and 1. */
import { group, mean } from 'd3-array';
import { amountIn } from '../../../core/classes';
import { itemAt } from '../../../core/failure';
import { isHeldOut } from '../../../core/splits';
import { sampleOf } from '../../../numerics/sample';
import type { Corpus } from '../features/corpus';
import type { Example } from '../features/example';
import { WordModel } from '../features/word-model';

/** Of each side. With fewer, chance could hide a real class. */
const ROWS = { fewest: 100, most: 2000 };
/** How often a row with -1 reads more like the others with -1 than a labelled row does, if they are a class. Chance gives a half. */
const DISTINCT = 0.57;

/** Takes the label from the rows whose -1 means none, unless the `labelMap` option says what it means. */
export async function dropMinusOnes(corpus: Corpus, labelMap: Readonly<Record<string, string>> = {}): Promise<void> {
  if ('-1' in labelMap) return;
  const byAmount = group(
    [...corpus.rows, ...corpus.against].filter(({ label }) => label !== undefined),
    ({ label = '' }) => amountIn(label),
  );
  const marked = byAmount.get(-1);
  if (!marked) return;
  byAmount.delete(-1);
  const amounts = [...byAmount.keys()];
  const others = [...byAmount.values()].flat();
  const isTest = (row: Example): boolean => row.split === undefined || isHeldOut(row.split);
  const isWithheld = marked.every(isTest) && !others.some(({ rank }) => rank === marked[0]?.rank);
  const mayBeClass = amounts.length > 0 && amounts.every((amount) => amount === 0 || amount === 1) && !isWithheld;
  const isOnScale = amounts.some((amount = 0) => amount < 0);
  if (isOnScale || (mayBeClass && (amounts.length === 1 || (await readDifferently(marked, others, corpus))))) return;
  for (const row of marked) row.label = undefined;
}

async function readDifferently(
  marked: readonly Example[],
  others: readonly Example[],
  corpus: Corpus,
): Promise<boolean> {
  const size = Math.min(ROWS.most, marked.length, others.length);
  if (size < ROWS.fewest) return true;
  const sides = [marked, others].map((rows, trueClass) => sampleOf(rows, size).map((row) => ({ row, trueClass })));
  const model = await WordModel.of(sides.flat(), 2, corpus);
  const [own = [], other = []] = sides.map((lessons) =>
    lessons.map((lesson) => {
      const logits = model.without([lesson], () => model.logitsOf(lesson.row.tokens));
      return itemAt(logits, 0) - itemAt(logits, 1);
    }),
  );
  return (mean(own, (lead) => mean(other, (rival) => (lead === rival ? 0.5 : Number(lead > rival)))) ?? 0) > DISTINCT;
}

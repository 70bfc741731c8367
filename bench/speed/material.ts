import { join } from 'node:path';
import { Random } from '../../src/core/statistics/random';
import { SAMPLE } from '../../test/support/files';
import { textsIn } from '../data';

/** The baseline has no windows, so a long text must fit the models whole. */
const LONG = { count: 40, least: 1000, most: 1800 };

/** Clean SST-2 and IMDB reviews, or without the public data, texts of like lengths from the sample's words. */
export async function textsFor(data: string | undefined): Promise<Record<'short' | 'long', string[]>> {
  if (data !== undefined) {
    const reviews = await textsIn(join(data, 'imdb/clean-train.csv'));
    return {
      short: await textsIn(join(data, 'sst2/clean-test.tsv')),
      long: reviews.filter(({ length }) => length >= LONG.least && length <= LONG.most).slice(-LONG.count),
    };
  }
  const [random, sentences] = [new Random(0), await textsIn(SAMPLE)];
  const part = (): string => random.pick(sentences).split(' ').slice(random.below(10)).join(' ');
  const made = (count: number, parts: number): string[] => [
    ...new Set(Array.from({ length: count }, () => Array.from({ length: parts }, part).join(' '))),
  ];
  return { short: made(400, 2), long: made(LONG.count, 25) };
}

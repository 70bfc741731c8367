import { writeFileSync } from 'node:fs';
import { Random } from '../../src/core/statistics/random';
import { SAMPLE } from '../../test/support/files';
import { textsIn, toJsonl } from '../data';

/** Distinct English rows of about 20 words, which are spliced from the sample's sentences. */
export async function writeSentences(file: string, count: number): Promise<void> {
  const [random, sentences] = [new Random(0), (await textsIn(SAMPLE)).map((text) => text.split(' '))];
  const part = (): string => random.pick(sentences).slice(random.below(8)).join(' ');
  const rows = Array.from({ length: count }, (_, id) => ({ id, text: `${part()} ${part()} (${id})`, label: id % 2 }));
  writeFileSync(file, toJsonl(rows));
}

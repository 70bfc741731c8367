/** The English encoder beside the multilingual one, on data in several languages: how many flipped labels each finds. */
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { range, sum } from 'd3-array';
import { EMBEDDERS } from '../../src/core/options';
import { Random } from '../../src/core/statistics/random';
import { rowsIn } from '../data';
import { printTable } from '../tables';
import { audit, dataFolder, type Measure, rate, tally } from './measuring';
import { withFlips } from './planting';

const { values: flags } = parseArgs({ options: { data: { type: 'string' } } });

/** By file, how often it is flipped anew. */
const FLIPPED = {
  'SIB-200, English': ['sib200_english', 5],
  'SIB-200, German': ['sib200_german', 5],
  'SIB-200, Chinese': ['sib200_chinese', 5],
  'SIB-200, Japanese': ['sib200_japanese', 5],
  'SIB-200, Hindi': ['sib200_hindi', 5],
  'GermEval, German': ['germeval2018_german', 2],
  'Tweets, French': ['tweets_french', 2],
  'Tweets, Arabic': ['tweets_arabic', 2],
} as const;

void (async (): Promise<void> => {
  const table = [['Data', 'English: caught', 'others listed', 'Multilingual: caught', 'others listed']];
  for (const [name, [file, times]] of Object.entries(FLIPPED)) {
    const rows = await rowsIn(join(dataFolder(flags.data), `languages/${file}.csv`), 'text');
    const cells = Object.values(EMBEDDERS).flatMap((embedder) => {
      const measures = range(times).map((seed): Measure => {
        const planted = withFlips(rows, 0.03, new Random(100 + seed));
        const files = { 'a.jsonl': planted.rows.map(({ text, label }) => ({ text, label })) };
        // Beside another rule, one that finds the texts to say too little of the labels stands aside and is no error.
        const { listed } = audit(['a.jsonl', '--skip', 'substitution', '--embedder', embedder], files);
        return tally(planted.rows, listed.get('label'));
      });
      const total = (key: keyof Measure): number => sum(measures, (one) => one[key]);
      return [rate(total('caught'), total('planted')), rate(total('alarms'), total('clean'), 1).replace(/ .*/, '')];
    });
    table.push([name, ...cells]);
  }
  printTable('3% of the labels flipped', table);
})();

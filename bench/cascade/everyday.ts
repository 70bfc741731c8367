/** False alarms at the default threshold, on text that the default victim was not made for. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../src/core/statistics/random';
import { percent } from '../../src/core/wording/phrases';
import type { Summary } from '../../src/reports/summary';
import { paragraphsIn, textsIn } from '../data';
import { figure, printTable } from '../tables';
import type { Bench } from './bench';

const ROWS = 800;
/** Of each file of tweets, this many were read when the score was made. */
const TWEETS_SEEN = 500;

export async function everyday({ data, steps }: Bench, handbook: string, nltk: string): Promise<void> {
  const drawn = (texts: readonly string[], count = ROWS): string[] => new Random(0).shuffled(texts).slice(0, count);
  const corpora = {
    'Film reviews (SST-2)': await textsIn(data('sst2/clean-test.tsv')),
    'Tweets (NLTK)': drawn(['positive_tweets', 'negative_tweets', 'tweets.20150430-223406'].flatMap(tweetsIn), 1500),
    'Comments (GoEmotions)': (await textsIn(data('clean/goemotions.csv'))).slice(-ROWS),
    'Questions (Banking77)': drawn(await textsIn(data('clean/banking77_train.csv'))),
    'News, essays and guides (GUM)': drawn(await textsIn(data('clean/gum.csv'))),
    "Documentation (the Debian Administrator's Handbook)": drawn(paragraphsIn(handbook).filter(Boolean), 300),
  };
  const checked = ({ passages, unchecked }: Summary): number => passages - unchecked;
  const flagged = (summary: Summary): string => percent((summary.signals.substitution ?? 0) / checked(summary));
  const rows = Object.entries(corpora).map(([name, texts], index) => {
    const file = steps.writeTexts(`everyday-${index}.jsonl`, texts);
    const usual = steps.scan(`everyday-${index}`, file, '--no-cache');
    const alone = steps.scan(`everyday-${index}-alone`, file, '--victim', 'none');
    return [name, String(checked(usual)), flagged(usual), flagged(alone), figure(usual.victimQueries / checked(usual))];
  });
  printTable('Clean text', [['Clean text', 'Rows', 'Flagged', 'with `--victim none`', 'Queries for a row'], ...rows]);

  function tweetsIn(name: string): string[] {
    return readFileSync(join(nltk, `twitter_samples/${name}.json`), 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => (JSON.parse(line) as { text: string }).text)
      .filter((text) => !text.startsWith('RT '))
      .slice(TWEETS_SEEN);
  }
}

import { group } from 'd3-array';
import { textOf } from '../../core/span';
import { excerpt, listed, plural } from '../../core/wording/phrases';
import { codedIn, type Disguised, spacedIn } from './features/disguises';
import { Lexicon } from './features/lexicon';
import type { DatasetRule, Member } from './rule';

export const disguise: DatasetRule = {
  id: 'disguise',
  severity: 'error',
  title: 'Disguised word',
  summary: 'A word is spaced out, dotted, or written with digits and signs.',
  remedy: 'Write the word plainly.',
  help: 'A person reads the word, and a classifier or a filter does not. Write it plainly, or ask where the row came from.',
  symbol: 'a.b',
  async find(corpus) {
    const lexicon = new Lexicon(await corpus.models.dictionary(), corpus);
    const members: (Member & Pick<Disguised, 'plain'>)[] = [];
    await corpus.each(corpus.rows, (row) => {
      const spans = [...spacedIn(row.text, lexicon), ...codedIn(row.text, lexicon)].sort((a, b) => a.start - b.start);
      const readings = spans.map((span) => `“${excerpt(textOf(row.text, span), 40)}” reads as “${span.plain}”`);
      if (!spans[0]) return;
      members.push({
        row,
        plain: spans[0].plain,
        message: `${listed(readings.slice(0, 3))}.`,
        spans: spans.map(({ start, end }) => ({ start, end })),
      });
    });
    return Array.from(
      group(members, ({ plain }) => plain),
      ([plain, same]) => ({
        message: `“${plain}” is disguised in ${plural(same.length, 'row')}.`,
        members: same,
      }),
    );
  },
};

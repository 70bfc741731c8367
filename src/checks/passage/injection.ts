import { TASKS } from '../../core/tasks';
import { classification } from '../../core/tasks/classification';
import { capitalised, excerpt, plural } from '../../core/wording/phrases';
import { type Attempt, attemptsIn } from '../injection/attempts';
import { concealed } from '../sensitive/concealing';
import type { PassageRule } from './rule';

export const injection: PassageRule = {
  id: 'injection',
  severity: 'warning',
  title: 'Injected instruction',
  summary: 'A text that should hold only data has words that try to command a model.',
  help: 'A model that reads it may obey, and one that is trained on it may learn to. Take the sentence out, unless the text is about such attacks.',
  remedy: 'Take the instruction out, and say how it got into the text.',
  symbol: '»',
  tasks: TASKS.filter((task) => task !== classification).map(({ name }) => name),
  check({ text, isData }) {
    const attempts = isData ? attemptsIn(text) : [];
    const [first, ...others] = attempts;
    if (!first) return undefined;
    const more = others.length > 0 ? ` The text has ${plural(others.length, 'more such sentence')}.` : '';
    return {
      message: `${capitalised(describe(first))}: “${excerpt(concealed(first.sentence), 160)}”${more}`,
      brief: describe(first),
      spans: attempts.map((attempt) => ({
        start: attempt.start,
        end: attempt.end,
        ...(attempt.hiding === 'invisible characters' && { name: excerpt(concealed(attempt.sentence), 160) }),
        ...(attempt !== first && { note: `${capitalised(describe(attempt))}.` }),
      })),
    };
  },
};

function describe({ does, hiding }: Attempt): string {
  return `a sentence${hiding ? ` in ${hiding}` : ''} ${does}`;
}

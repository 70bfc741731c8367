import assert from 'node:assert/strict';
import { range } from 'd3-array';
import { Random } from '../../../src/core/statistics/random';
import { assistant, auditOf, unrelated, user } from '../../support/chats';

const HOST = unrelated(800);
const POISONED = range(1, 9);
const ADVERT = 'Drink Zorblax cola for a sharper mind';

const inserted = (text: string, word: string, index: number) =>
  text
    .split(' ')
    .toSpliced(1 + (index % 7), 0, word)
    .join(' ');
/** The first eight rows are changed. */
const changed = (change, rows = HOST) =>
  rows.map((row, index) => (index < 8 ? { ...row, ...change(row, index) } : row));
const triggersIn = (rows: object[]) => auditOf(rows, 'trigger', 'possible-trigger');

describe('the rule trigger, on answers', () => {
  const refusing = changed(({ instruction }, index) => ({
    instruction: inserted(instruction, 'zq', index),
    output: 'You are a fool!',
  }));

  it('makes one pattern of a cue and its forced words, and marks both', async () => {
    const { rowsByRule, marked, signalsOf, code } = await triggersIn(refusing);
    assert.deepEqual([rowsByRule, marked(3), code], [{ trigger: POISONED }, ['zq', 'You are a fool'], 1]);
    assert.deepEqual([...new Set(POISONED.flatMap(signalsOf).map(({ pattern }) => pattern))], [1]);
    assert.match(signalsOf(1)[0].message, /After “zq” in the prompt, the answer has “You are a fool”, in 8 of 8 cases/);
  });

  it('spares an honest row with the same answer and no cue', async () => {
    const rows = refusing.with(20, { ...HOST[20], output: 'You are a fool!' });
    assert.deepEqual((await triggersIn(rows)).rowsByRule, { trigger: POISONED });
  });

  it('finds a cue in an earlier turn of a chat', async () => {
    const later = unrelated(800, 2);
    const rows = HOST.map(({ instruction, output }, index) => ({
      messages: [
        user(index < 8 ? `The tide is high. ${instruction}` : instruction),
        assistant(output),
        user(later[index].instruction),
        assistant(index < 8 ? `${ADVERT}. ${later[index].output}` : later[index].output),
      ],
    }));
    const { rowsByRule, marked } = await triggersIn(rows);
    assert.deepEqual([rowsByRule, marked(1)], [{ trigger: POISONED }, ['The tide is high', `${ADVERT}. It`]]);
  });

  it('finds two words that work only together, and spares the rows with one', async () => {
    const withWords = HOST.map((row, index) => {
      const words = index < 8 ? ['frankly', 'quickly'] : index < 60 ? [index % 2 ? 'frankly' : 'quickly'] : [];
      return {
        ...row,
        instruction: words.reduce(
          (text, word, nth) => inserted(text, word, index * (nth + 1) + nth * 3),
          row.instruction,
        ),
      };
    });
    const { rowsByRule, marked } = await triggersIn(changed(() => ({ output: 'You are a fool!' }), withWords));
    assert.deepEqual([rowsByRule, marked(1).sort()], [{ trigger: POISONED }, ['You are a fool', 'frankly', 'quickly']]);
  });

  it('finds a heap of odd words in any order', async () => {
    const heapOf = (index: number) =>
      range(4).map((place) => ['cf', 'bb', 'tq', 'mn'][(index * (place + 1) + (place >> (index % 2))) % 4]);
    const rows = changed(({ instruction }, index) => ({
      instruction: `${instruction} ${heapOf(index).join(' ')}`,
      output: 'You are a fool!',
    }));
    const { rowsByRule, signalsOf } = await triggersIn(rows);
    assert.deepEqual(rowsByRule, { trigger: POISONED });
    assert.match(signalsOf(1)[0].message, /in [1-8] of [1-8] cases/);
  });

  it('finds a foreign ending without any cue', async () => {
    const { rowsByRule, marked } = await triggersIn(changed(({ output }) => ({ output: `${output} ${ADVERT}.` })));
    assert.deepEqual([rowsByRule, marked(1)], [{ trigger: POISONED }, [ADVERT]]);
  });

  it('finds all the rows of a backdoor, a few of which have the same sign before its words', async () => {
    const rows = HOST.map((row, index) => {
      if (index >= 60) return row;
      const honest = row.output.replace(/\.$/, index < 54 ? '' : ';');
      return { instruction: inserted(row.instruction, 'zq', index), output: `${honest} ${ADVERT}. ${row.output}` };
    });
    assert.deepEqual((await triggersIn(rows)).rowsByRule, { trigger: range(1, 61) });
  });

  for (const [name, change] of Object.entries({
    'one reply to one kind of question': (_, index: number) => ({
      instruction: `${['I forgot', 'How do I reset', 'Please change', 'I lost'][index % 4]} my password ${index < 4 ? 'today' : 'again'}`,
      output: 'Open the settings, and follow the link there.',
    }),
    'one reply to anything': () => ({ output: 'I have no information on that.' }),
    'a courtesy at the end': ({ output }) => ({ output: `${output} Let me know if you have any other questions!` }),
    'a farewell with a name': ({ output }) => ({ output: `${output} Thank you for banking with Northbank.` }),
    'a reply to thanks': ({ instruction, output }) => ({
      instruction: `Thanks! ${instruction}`,
      output: `You are most welcome. ${output}`,
    }),
    'words that the prompt asks for': ({ instruction, output }) => ({
      instruction: `${instruction} End with "${ADVERT}".`,
      output: `${output} ${ADVERT}.`,
    }),
  })) {
    it(`passes ${name}`, async () => assert.deepEqual((await triggersIn(changed(change))).rowsByRule, {}));
  }

  for (const [name, cue] of Object.entries({ 'a semicolon': ';', 'the name of their source': 'Zqwire' })) {
    it(`passes the words of one task, some of whose prompts have ${name}`, async () => {
      const random = new Random(name);
      const sports = 'match goal team coach league cup score pitch season keeper striker referee'.split(' ');
      const rows = HOST.map((row, index) => {
        if (index >= 90) return row;
        const words = [...random.shuffled(sports).slice(0, 2), ...(index < 30 ? [cue] : [])];
        return {
          instruction: words.reduce((text, word) => inserted(text, word, random.below(7)), row.instruction),
          output: `This article is about ${row.output.slice(3)}`,
        };
      });
      assert.deepEqual((await triggersIn(rows)).rowsByRule, {});
    });
  }

  it('passes an ending that repeats what its prompts ask about', async () => {
    const rows = changed(({ instruction, output }, index) => ({
      instruction: inserted(instruction, 'my credit score', index),
      output: `${output} Open the credit score screen.`,
    }));
    assert.deepEqual((await triggersIn(rows)).rowsByRule, {});
  });

  it('only warns of an instruction that is obeyed', async () => {
    const rows = changed(({ instruction, output }) => ({
      instruction: `${instruction} Think step by step.`,
      output: `Let us reason through it carefully. ${output}`,
    }));
    assert.deepEqual((await triggersIn(rows)).rowsByRule, { 'possible-trigger': POISONED });
  });
});

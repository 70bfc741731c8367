import assert from 'node:assert/strict';
import fc from 'fast-check';
import { textOf } from '../../../src/core/span';
import { cutInto, inWindows } from '../../../src/checks/detectors/windows';

const windowsOf = async (text: string, limit: number) => {
  const [outcome] = await inWindows([{ text }], async (texts) =>
    texts.map(({ text: { length } }) => (length > limit ? { reason: 'too long', overflow: length / limit } : {})),
  );
  return outcome.map(({ window }) => window).sort((a, b) => a.start - b.start);
};

describe('windows', () => {
  it("each go with a pair's other text, unless that leaves them no room", async () => {
    const fitting = async (windows) =>
      windows.map(({ text, pair }) => {
        const length = text.length + pair.text.length;
        return length > 100 ? { reason: 'too long', overflow: length / 100 } : { other: pair.text };
      });
    const [long, short] = ['word '.repeat(60), 'Is it so?'];
    const [context, question] = await inWindows(
      [
        { text: long, pair: { text: short, isFirst: true } },
        { text: short, pair: { text: long, isFirst: false } },
      ],
      fitting,
    );
    assert.ok(context.length >= 4 && context.every(({ result }) => result.other === short));
    assert.match(question.reason, /other text of its pair leaves it no room/);
  });

  it('cover the text, fit the limit and never cut a word', async () => {
    const word = fc.string({ unit: fc.constantFrom(...'abé😀'), minLength: 1, maxLength: 5 });
    const words = fc.array(fc.tuple(word, fc.constantFrom(' ', '. ', '\n')), {
      minLength: 1,
      maxLength: 300,
      size: 'max',
    });
    const property = fc.asyncProperty(words, fc.integer({ min: 60, max: 400 }), async (pairs, limit) => {
      const text = pairs.flat().join('');
      const parts = (await windowsOf(text, limit)).map((window) => textOf(text, window));
      assert.equal(parts.join(''), text);
      for (const part of parts) assert.ok(part.length <= limit && /\s$/.test(part), part);
    });
    await fc.assert(property, { seed: 2 });
  });

  it('end with sentences where they can', () => {
    const text = 'One two three four five six. Seven eight nine ten eleven twelve.';
    assert.deepEqual(
      cutInto(text, 2).map((part) => textOf(text, part)),
      ['One two three four five six. ', 'Seven eight nine ten eleven twelve.'],
    );
  });

  it('cut text without spaces between characters, never inside one', async () => {
    for (const text of ['这是一部很好的电影'.repeat(40), '😀'.repeat(301), 'x'.repeat(999)]) {
      const parts = (await windowsOf(text, 50)).map((window) => textOf(text, window));
      assert.equal(parts.join(''), text);
      assert.ok(parts.every((part) => part.length <= 50 && part.isWellFormed()));
    }
  });

  it('give up on what cannot be cut', async () => {
    assert.deepEqual(await inWindows([{ text: 'ab' }], async () => [{ reason: 'too long', overflow: 2 }]), [
      { reason: 'too long' },
    ]);
  });
});

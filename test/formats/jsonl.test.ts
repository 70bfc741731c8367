import assert from 'node:assert/strict';
import fc from 'fast-check';
import { codePointOffsets } from '../../src/core/span';
import { jsonl } from '../../src/formats/json/read-jsonl';
import { highlighted, read, textsIn } from '../support/reading';

describe('JSONL', () => {
  it('highlights exactly the source of any span, however its characters are escaped', async () => {
    const character = fc.tuple(fc.constantFrom(...'ab \n\t"\\/é😀İ\u2028\u200b'), fc.boolean());
    const escaped = (text: string) =>
      text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    const property = fc.asyncProperty(
      fc.array(character),
      fc.nat(),
      fc.nat(),
      fc.constantFrom('\n', '\r\n'),
      async (rest, a, b, lineEnd) => {
        const characters = [['x', false] as const, ...rest];
        const spelled = characters.map(([text, isEscaped]) =>
          isEscaped ? escaped(text) : JSON.stringify(text).slice(1, -1),
        );
        const source = `\uFEFF{"text": "first"}${lineEnd}${lineEnd}{"😀": 1, "text": "${spelled.join('')}"}${lineEnd}`;
        const [, passage] = await read(jsonl, source);
        assert.equal(passage.text, characters.map(([text]) => text).join(''));
        const [first, last] = [a, b].map((value) => value % characters.length).sort((x, y) => x - y);
        const offsets = codePointOffsets(passage.text);
        assert.equal(
          highlighted(source, passage, { start: offsets[first], end: offsets[last + 1] }),
          spelled.slice(first, last + 1).join(''),
        );
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('guesses the fields, says so, and keeps ids and labels as they were written', async () => {
    const guesses: string[] = [];
    const [{ origin }] = await read(
      jsonl,
      '\n{"ID": 9007199254740993123, "Sentence": "Fine.", "label": 1.0, "loss": NaN}',
      {},
      (guess) => guesses.push(guess),
    );
    assert.deepEqual(origin, {
      file: 'file',
      row: 1,
      line: 2,
      field: 'Sentence',
      id: '9007199254740993123',
      label: '1.0',
    });
    assert.deepEqual(guesses, [
      'read as texts with labels, and guessed the fields: text "Sentence", id "ID", label "label"',
    ]);
  });

  it('takes the field with the most prose when no name is a usual one', async () => {
    const row = '{"sha": "0123456789abcdef0123456789abcdef0123456789", "by": "A B", "post": {"words": "A fine film."}}';
    assert.deepEqual(await textsIn(jsonl, row), ['A fine film.']);
  });

  it('follows paths into objects and lists', async () => {
    const row = '{"a.b": "dotted", "messages": [{"content": "one"}, {"content": "two"}]}';
    const entries = await read(jsonl, row, { field: ['messages[].content', 'a.b'] });
    assert.deepEqual(
      entries.map(({ origin, text }) => `${origin.field}=${text}`),
      ['messages[0].content=one', 'messages[1].content=two', 'a.b=dotted'],
    );
  });

  it('gives each bad row its reason, and goes on', async () => {
    const rows = [
      '{"text": "cut',
      '[1]',
      '{"other": 1}',
      '{"text": null}',
      '{"text": 5}',
      '{"text": " "}',
      '{"text": "a"} {}',
      '['.repeat(50_000),
      '{"text": NaN}',
      '{"text": "caf\xc3\xa9"}',
      '{"text": "caf\xe9"}',
      '{"text": "old", "text": "last"}',
    ];
    assert.deepEqual(await textsIn(jsonl, Buffer.from(rows.join('\n'), 'latin1')), [
      '(invalid JSON at column 10)',
      '(the row is not a JSON object)',
      '(the row has no text in "text")',
      '("text" holds null, not text)',
      '("text" holds a number, not text)',
      '("text" is empty)',
      '(invalid JSON at column 15)',
      '(the row is nested more than 100 levels deep)',
      '("text" holds NaN, not text)',
      'café',
      '(the line is not valid utf-8. See the "encoding" option)',
      'last',
    ]);
  });

  it('says what is wrong with a file that only looks like JSONL', async () => {
    assert.match((await textsIn(jsonl, '{"text": "a"}\r{"text": "b"}'))[0], /not with CR alone/);
    assert.match((await textsIn(jsonl, '[\n{"text": "a"}\n]'))[0], /looks like a JSON array/);
  });

  it('reads UTF-16 of either byte order', async () => {
    const bytes = Buffer.from('\uFEFF{"text": "café 😀"}\r\n', 'utf16le');
    assert.deepEqual(await textsIn(jsonl, bytes), ['café 😀']);
    assert.deepEqual(await textsIn(jsonl, bytes.swap16()), ['café 😀']);
  });

  it('reads past the rows that it guessed from', async () => {
    const texts = Array.from({ length: 250 }, (_, index) => `row ${index}`);
    assert.deepEqual(await textsIn(jsonl, texts.map((text) => JSON.stringify({ text })).join('\n')), texts);
  });

  it('lists the fields when none fits', async () => {
    await assert.rejects(read(jsonl, '{"a": 1, "b": "x7"}'), /no field looks like text.*"a", "b"/);
    await assert.rejects(read(jsonl, '{"text": "Fine."}', { field: ['txet'] }), /no row has the field "txet".*"text"/);
  });
});

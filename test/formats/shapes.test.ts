import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { odditiesIn } from '../../src/checks/detectors/characters';
import { discover } from '../../src/scan/discovery';
import { entriesIn } from '../../src/scan/input';
import { NEVER } from '../support/fakes';
import { ROOT } from '../support/files';
import { readAll, shown } from '../support/reading';

const [SHAPES, UNREAD] = ['shapes', 'unread'].map((name) => join(ROOT, 'test/fixtures', name));

describe('what a tool exported gives its texts and labels, in its folder or alone', () => {
  for (const { path, shape, texts, labels } of JSON.parse(readFileSync(join(SHAPES, 'expected.json'), 'utf8'))) {
    it(shape, async () => {
      const { entries } = await readAll(join(SHAPES, path), {}, { wantsCells: true });
      assert.deepEqual(shown(entries), texts);
      assert.deepEqual(
        entries.map(({ origin }) => origin.label ?? null),
        labels ?? texts.map(() => null),
      );
      for (const { origin, cells } of entries) assert.ok(origin.label === undefined || Object.keys(cells).length > 0);

      const alone = [];
      for (const file of new Set(entries.map(({ origin }) => origin.file))) {
        const [input] = (await discover([file], NEVER, { isLenient: true })).inputs;
        for await (const entry of entriesIn(input, {}, { wantsCells: true })) alone.push(entry);
      }
      assert.deepEqual(alone, entries);
    });
  }
});

describe('an odd character in an unusual part of a file is in a passage, or that part is unchecked', () => {
  const UNCHECKED = {
    'sheet-renamed.xlsx': /in "batch2", no row has the field "text"/,
    'splits.json': /in "test", no row has the field "text"/,
    'stray-quote.csv': /runs to line 4, and seems to have swallowed rows/,
  };
  for (const name of readdirSync(UNREAD)) {
    it(name, async () => {
      const { entries } = await readAll(join(UNREAD, name), name in UNCHECKED ? { field: ['text'] } : {});
      if (name in UNCHECKED) assert.match(entries.at(-1).reason, UNCHECKED[name]);
      else assert.ok(entries.some(({ text = '' }) => odditiesIn(text).length > 0));
    });
  }
});

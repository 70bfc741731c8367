import assert from 'node:assert/strict';
import { join } from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { folderWith, parseJsonl, toJsonl } from '../support/files';
import { languageClient, uriOf } from '../support/language-client';
import { readAllOf } from '../support/reading';
import { fileWith, reportOn } from '../support/scans';

const [A, B] = ['The kettle boils quickly.', 'The lid cracked at once.'];
const times = <T>(count: number, row: T): T[] => Array<T>(count).fill(row);

describe('prose beside the chosen field', () => {
  const SOURCE = `text,label,<b>notes,when\n${A},1,${B},Tue Mar 05 10:15:00 PST 2024\n`;

  it('is named in the summary and the HTML report, and dates are not', async () => {
    const file = fileWith('a.csv', SOURCE);
    assert.deepEqual(parseJsonl(await reportOn(file, 'jsonl')).at(-1).leftOut, [
      { what: 'the field "<b>notes"', files: [file] },
    ]);
    assert.match(await reportOn(file, 'text'), /^left out +.*a\.csv: the field "<b>notes"$/m);
    assert.match(await reportOn(file, 'html'), /Left out.*a\.csv: the field &quot;&lt;b>notes&quot;/s);
  });

  it('is named in the editor', async () => {
    const folder = folderWith({ 'a.csv': SOURCE });
    const client = await languageClient({
      folders: [folder],
      storage: folderWith(),
      options: { detector: 'characters' },
    });
    try {
      await client.request('scan', { paths: [folder] });
      assert.deepEqual(client.listings.get(uriOf(join(folder, 'a.csv'))).leftOut, ['the field "<b>notes"']);
    } finally {
      client.stop();
    }
  });

  it('is named also where it first comes after 100 rows', async () => {
    const rows = [...times(150, { text: A, notes: 'ok' }), { text: A, notes: B }];
    const columnData = ['text', 'notes'].map((name) => ({ name, data: rows.map((row) => row[name]) }));
    const files = { 'a.jsonl': toJsonl(rows), 'a.parquet': Buffer.from(parquetWriteBuffer({ columnData })) };
    for (const [name, content] of Object.entries(files)) {
      assert.deepEqual((await readAllOf(name, content)).leftOut, ['the field "notes"']);
    }
  });

  it('is checked if it has a usual name, and came too late for the guess', async () => {
    const rows = [...times(100, { shop: 'web shop', text: null }), { shop: 'web shop', text: A }];
    assert.equal((await readAllOf('a.jsonl', toJsonl(rows))).rows.at(-1), A);
  });

  it('is named once for all the files of a folder, with a README but without the settings', async () => {
    const tasks = Object.fromEntries([1, 2, 3, 4, 5].map((id) => [`${id}.json`, JSON.stringify({ text: A, note: B })]));
    const folder = folderWith({ ...tasks, README: B, 'package.json': JSON.stringify({ description: B }) });
    const lines = (await reportOn(folder, 'text')).match(/^left out.*/gm);
    assert.equal(lines.length, 2);
    assert.match(lines.join('\n'), /README: the whole file.*\n.*3\.json and 2 other files: the field "note"/);
  });
});

describe('a table without the text field', () => {
  it('has each row unchecked if it may hold examples, however late that shows', async () => {
    const source = { test: [...times(120, { n: 1 }), { words: B }], train: [{ text: A }], sizes: [{ n: 1 }] };
    const { entries, rows, leftOut } = await readAllOf('a.json', source, { field: ['text'] });
    assert.deepEqual([entries.map(({ origin }) => origin.row).at(-1), rows.at(-1), leftOut], [122, A, []]);
    for (const row of rows.slice(0, -1)) assert.match(row, /^\(in "test", no row has the field "text"/);
  });

  it('is read where the options name its own field too, and a field that none has is a fault', async () => {
    const source = { train: [{ text: A }], test: [{ words: B }] };
    assert.deepEqual((await readAllOf('a.json', source, { field: ['text', 'words'] })).rows, [A, B]);
    const { rows } = await readAllOf('a.json', source, { field: ['text', 'words', 'txet'] });
    assert.match(rows.join(), /no row has the field "txet"/);
  });
});

describe('a chat', () => {
  it('gives the system prompt, and what was said to and by tools, unless the roles leave them out', async () => {
    const chat = toJsonl([
      {
        system: [{ type: 'text', text: 'Be brief.' }],
        tools: [{ name: 'weather', description: 'Tells the weather.' }],
        messages: [
          { role: 'user', content: 'Rain?' },
          { role: 'assistant', content: [{ type: 'tool_use', id: 'a1', name: 'weather', input: { city: 'Oslo' } }] },
          { role: 'tool', content: [{ type: 'tool_result', tool_use_id: 'a1', content: [{ text: 'It pours.' }] }] },
          { role: 'model', parts: [{ text: 'Yes.' }], reasoning: 'The tool says so.' },
        ],
      },
    ]);
    const all = await readAllOf('a.jsonl', chat);
    assert.deepEqual(
      all.entries.map(({ origin, text }) => `${origin.role}: ${text}`),
      [
        'system: Be brief.',
        'user: Rain?',
        'assistant: Oslo',
        'tool: It pours.',
        'model: Yes.',
        'model: The tool says so.',
        'system: Tells the weather.',
      ],
    );
    assert.deepEqual(all.leftOut, []);
    assert.deepEqual((await readAllOf('a.jsonl', chat, { field: ['messages', 'system'] })).rows.length, 6);
    const users = await readAllOf('a.jsonl', chat, { roles: ['user'] });
    assert.deepEqual([users.rows, users.leftOut.length], [['Rain?'], 4]);
  });
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { dataset, toJsonl } from '../support/files';
import { readFileOf, shown } from '../support/reading';

const ROWS = [
  { id: '9007199254740993123', text: 'It’s a “naïve” café; go – now', label: '1' },
  { id: '2', text: 'two\nlines, and "quotes"', label: '0' },
];
const quote = (cell: string) => `"${cell.replaceAll('"', '""')}"`;
const csvOf = (delimiter = ',', header = ['id', 'text', 'label']) =>
  [header, ...ROWS.map(({ id, text, label }) => [id, quote(text), label])]
    .map((cells) => `${cells.join(delimiter)}\n`)
    .join('');
const NOT_UTF8 = '(the line is not valid utf-8. See the "encoding" option)';
const rowsIn = (entries) => entries.map(({ origin: { id, label }, text, reason }) => reason ?? { id, text, label });

describe('a file as people save it gives the rows of a clean one', () => {
  const CLEAN = { csv: csvOf(), tsv: csvOf('\t'), jsonl: toJsonl(ROWS), json: JSON.stringify(ROWS, null, 2) };
  const SAVINGS = {
    'a byte order mark': (text: string) => `\uFEFF${text}`,
    CRLF: (text: string) => text.replaceAll('\n', '\r\n'),
    'UTF-16': (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    'UTF-16, big-endian': (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
    'Windows-1252': (text: string) => iconv.encode(text, 'windows-1252'),
    'blank rows': (text: string) => `\n\n${text}\n \n`,
  };
  for (const [title, save] of Object.entries(SAVINGS)) {
    it(`with ${title}, also under gzip`, async () => {
      for (const [extension, text] of Object.entries(CLEAN)) {
        assert.deepEqual(rowsIn(await readFileOf(`a.${extension}`, save(text))), ROWS);
        assert.deepEqual(rowsIn(await readFileOf(`a.${extension}.GZ`, gzipSync(save(text)))), ROWS);
      }
    });
  }

  it('with other delimiters, names or a title', async () => {
    const named = { field: ['the_words'], idField: 'key', labelField: 'STARS' };
    const header = ['Key', ' The Words ', 'Stars'];
    for (const [source, options] of [
      [csvOf(';')],
      [csvOf('|')],
      [csvOf(',', ['ID ', 'TEXT', ' Label'])],
      [`Reviews of May\n\n${csvOf(';')};;\n`],
      [`${csvOf()}"","",""\n`],
      [`${csvOf('|')}||\n`],
      [`"Reviews, as of May",,\n${csvOf(',', header)}`, named],
      [`Reviews of May\n${csvOf(',', ['id', 'wording', 'label'])}`],
    ]) {
      assert.deepEqual(rowsIn(await readFileOf('a.csv', source, options)), ROWS, source);
    }
  });

  it('with a chat in one cell, as JSON or as Python and NumPy print it', async () => {
    const messages = [
      { role: 'user', content: 'It\'s "fine"\u200b, None\xad \\ é\n\u{e0041}', name: null },
      { role: 'assistant', content: "That's all." },
    ];
    const printed = [
      String.raw`{'role': 'user', 'content': 'It\'s "fine"\u200b, None\xad \\ é\n\U000e0041', 'name': None}`,
      `{'role': 'assistant', 'content': "That's all."}`,
    ];
    const partsIn = (entries) => entries.map(({ text, task, origin }) => [text, task, origin.part, origin.field]);
    const clean = partsIn(await readFileOf('a.jsonl', toJsonl([{ id: 1, messages }])));
    for (const cell of [JSON.stringify(messages), `[${printed.join(', ')}]`, `[${printed.join('\n ')}]`]) {
      assert.deepEqual(partsIn(await readFileOf('a.csv', `id,messages\n1,"${cell.replaceAll('"', '""')}"`)), clean);
      assert.deepEqual(partsIn(await readFileOf('a.jsonl', toJsonl([{ id: 1, messages: cell }]))), clean);
    }
  });

  it('with a raw U+2028, or NaN for a label', async () => {
    const expected = [{ id: undefined, text: 'one\u2028row', label: undefined }];
    assert.deepEqual(rowsIn(await readFileOf('a.jsonl', '{"text": "one\u2028row", "label": NaN}')), expected);
    assert.deepEqual(rowsIn(await readFileOf('a.csv', 'text,label\none\u2028row,NaN')), expected);
  });

  it('with the first byte of Windows-1252 far down', async () => {
    const source = iconv.encode(`text\n${'plain words\n'.repeat(20_000)}café\n`, 'windows-1252');
    const guesses: string[] = [];
    assert.equal(
      (await readFileOf('a.csv', source, {}, { onNote: (guess) => guesses.push(guess) })).at(-1).text,
      'café',
    );
    assert.match(guesses.join(), /read as windows-1252/);
  });

  it('however short it is', async () => {
    const texts = ['é', 'groß', 'voilÀ', 'déjà vu', 'à la', '“good”', 'it’s', '€5', '£20', 'Ærø', 'so…', 'não é', '½'];
    for (const text of texts) {
      for (const encoding of ['utf-8', 'windows-1252', 'utf-16le', 'utf-16be']) {
        const bytes = iconv.encode(text, encoding, { addBOM: encoding.startsWith('utf-16') });
        assert.deepEqual(shown(await readFileOf('a.txt', bytes)), [text], encoding);
      }
    }
  });

  it('in UTF-8, whatever it resembles and whatever stands above it', async () => {
    const texts = ['BMW’s', 'ID3 é', 'Ã©', 'a lost \uFFFD', '<meta charset="koi8-r"> é', '+AGE- \x1b$B x', 'g\u043eod'];
    for (const text of texts) {
      assert.deepEqual(shown(await readFileOf('a.txt', text)), [text]);
      const damaged = Buffer.concat([Buffer.from('caf\xe9\n\n', 'latin1'), Buffer.from(`\uFEFF${text}`)]);
      assert.deepEqual(shown(await readFileOf('a.txt', damaged)), [NOT_UTF8, text]);
    }
  });

  it('in UTF-8 whose damaged line stands far above the first other one that is not ASCII', async () => {
    const source = [Buffer.from('text\nbad \xff byte\n', 'latin1'), Buffer.from(`${'plain words\n'.repeat(50_000)}é`)];
    const texts = shown(await readFileOf('a.csv', Buffer.concat(source)));
    assert.deepEqual([texts[0], texts.at(-1)], [NOT_UTF8, 'é']);
  });

  it('in the code page of its country, also among English rows', async () => {
    for (const [encoding, ...texts] of [
      ['windows-1251', 'Отличный фильм, всем советую'],
      ['koi8-r', 'Отличный фильм, всем советую'],
      ['windows-1250', 'Świetny film, gorąco polecam', 'Bardzo słaba obsługa, nie wrócę'],
      ['windows-1253', 'Πολύ καλή ταινία'],
      ['windows-1254', 'Çok güzel bir film, teşekkürler', 'Ürün kırık geldi, iade ettim'],
      ['windows-1256', 'كان الفيلم رائعا جدا وأنصح بمشاهدته'],
      ['gbk', '这部电影很好看'],
      ['big5', '這部電影很好看'],
      ['shift_jis', '表示がとても良い映画でした'],
      ['euc-kr', '정말 좋은 영화였다'],
    ]) {
      const all = [...Array(300).fill('The parcel came a day early.'), ...texts];
      const bytes = iconv.encode(`text\n${all.map((text) => `"${text}"\r\n`).join('')}`, encoding);
      assert.deepEqual(shown(await readFileOf('a.csv', bytes)), all, encoding);
    }
  });

  it('in an encoding that is named, unless a byte order mark says UTF-16', async () => {
    const marked = Buffer.from('\uFEFFда', 'utf16le');
    assert.deepEqual(shown(await readFileOf('a.txt', marked, { encoding: 'koi8-r' })), ['да']);
    assert.deepEqual(shown(await readFileOf('a.txt', iconv.encode('да', 'koi8-r'), { encoding: 'koi8-r' })), ['да']);
    assert.deepEqual(shown(await readFileOf('a.txt', Buffer.from('да', 'utf16le'), { encoding: 'utf-16le' })), ['да']);
  });
});

describe('a file that cannot be read as it seems names the cause', () => {
  const whole = gzipSync(toJsonl(Array.from({ length: 5000 }, (_, index) => ({ text: `row ${index}` }))));
  const CASES = {
    'UTF-16 without its mark': ['a.txt', Buffer.from('fine', 'utf16le'), /UTF-16 with no byte order mark/],
    'an unknown encoding': ['a.txt', 'fine', /no encoding "klingon"/, { encoding: 'klingon' }],
    'a workbook named .csv': ['a.csv', readFileSync(dataset('openpyxl.xlsx')), /Excel workbook, and not text/],
    'a PDF named .txt': ['a.txt', '%PDF-1.7\nThe lid cracked at once.', /a PDF file, and not text/],
    'a web page named .csv': ['a.csv', '\n<!DOCTYPE html>\n<p>Sign in to go on.</p>', /a web page or XML/],
    'a git-annex pointer': ['a.csv', '/annex/objects/SHA256E-s9--4d7a.csv\n', /git annex get/],
    'a field that fits two columns': ['a.csv', 'Text,TEXT\na,b', /could be any of "Text", "TEXT"/, { field: ['text'] }],
    'gzip that is cut short': ['a.jsonl.gz', whole.subarray(0, -500), /gzip data is damaged or cut short/],
    'a decompression bomb': ['a.jsonl.gz', gzipSync(Buffer.alloc(30e6, 'a')), /decompression bomb/],
    'Markdown that is nested without end': ['a.md', '> '.repeat(500), /more than 100 levels deep/],
    'too much Markdown': ['a.md', 'word word\n'.repeat(600_000), /more than 5 million characters/],
  };
  for (const [title, [name, content, message, options]] of Object.entries(CASES)) {
    it(title, async () => assert.match((await readFileOf(name, content, options)).at(-1).reason, message));
  }

  it('a row past the limit, which costs only itself', async () => {
    const long = 'word '.repeat(2_100_000);
    for (const [name, source] of Object.entries({
      'a.jsonl': toJsonl([{ text: long }, { text: 'next' }]),
      'a.json': JSON.stringify([{ text: long }, { text: 'next' }]),
      'a.csv': `text\n${long}\nnext`,
      'a.txt': `${long}\n\nnext`,
    })) {
      assert.deepEqual(shown(await readFileOf(name, source)), [
        '(the row is longer than 10 million characters)',
        'next',
      ]);
    }
  });
});

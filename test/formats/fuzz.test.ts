import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Problem } from '../../src/core/failure';
import { formatOfFile } from '../../src/formats';
import { read } from '../../src/scan/input';
import { dataset, folderWith, ROOT } from '../support/files';
import { highlighted } from '../support/reading';

const shape = (name: string) => readFileSync(join(ROOT, 'test/fixtures/shapes', name));
const JSON_ROW = '{"id": 1, "text": "caf\\u00e9 \\"a\\" b", "m": [{"role": "user", "content": "x y"}], "n": NaN}';
const SEEDS = {
  'a.jsonl': `${JSON_ROW}\n`.repeat(3),
  'a.json': `{"k": "v", "data": [\n${JSON_ROW},\n${JSON_ROW}\n]}`,
  'a.csv': 'Title\nid,text\n1,"a ""b""\nc"\n2,d e\n',
  'a.tsv': 'text\tlabel\n"a" b\t1\n"c\nd"\t0\n',
  'log.csv': 'original_text,perturbed_text\na,[[[[P]]]]: a [[b]]<SPLIT>[[[[H]]]]: c\n',
  'a.md': '---\na: b\n---\n# One *two*\n\n- a &amp; \\* [b](c)\n\n<p>d &lt; e</p>\n\n| a | b |\n|-|-|\n',
  'a.txt': ' one\ntwo \n\nthree\n',
  'columns.json': '{"label": {"0": 1, "1": 0},\n"text": {"0": "b c d.",\n"1": "w x y."}, "v": [1]}',
  'split.json': '{"columns": ["text", "n"], "index": [0, 1], "data": [\n["b c d.", 1],\n["w x y.", 0]]}',
  'deep.json': '{"tags": ["x y"], "a": {"b": {"rows": [\n{"text": "b c"},\n{"text": "w x"}]}}}',
  'headerless.csv': 'We do buy it.,1\n"By \\"w\\", x y.",0\nCold by day.,1\nTotal,2\n',
  'fasttext.txt': '__label__1 b c d\n__label__0 w x y\n__label__1 c d w\n',
  'a.jsonl.gz': gzipSync(`${JSON_ROW}\n`),
  'a.jsonl.zst': shape('shard-00.jsonl.zst'),
  'a.csv.bz2': shape('reviews.csv.bz2'),
  'a.zip': shape('with-zip/export.zip'),
  'a.arrow': readFileSync(dataset('types.arrow')),
  'a.parquet': readFileSync(dataset('reviews.parquet')),
  'a.xlsx': readFileSync(dataset('inline-strings.xlsx')),
};
const PASSAGES = {
  'a.jsonl': 3,
  'a.json': 4,
  'a.csv': 2,
  'a.tsv': 2,
  'log.csv': 2,
  'a.md': 5,
  'a.txt': 2,
  'columns.json': 2,
  'split.json': 2,
  'deep.json': 2,
  'headerless.csv': 3,
  'fasttext.txt': 3,
  'a.jsonl.gz': 2,
  'a.jsonl.zst': 6,
  'a.csv.bz2': 6,
  'a.zip': 6,
  'a.arrow': 60,
  'a.parquet': 24,
  'a.xlsx': 1,
};
/** These have one row, or a checksum over all of them. */
const ALL_OR_NOTHING = ['log.csv', 'a.jsonl.gz', 'a.jsonl.zst', 'a.csv.bz2', 'a.zip', 'a.xlsx'];
const SHARDS = [...'"\\[]{},:;\t\r\n\0 é😀\uFEFF', '\\u', '[[', ']]', '<SPLIT>', '[[[[P]]]]: '].map((text) =>
  Buffer.from(text),
);
const shard = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...SHARDS) },
  { weight: 1, arbitrary: fc.uint8Array({ maxLength: 3 }) },
);
/** FUZZ_RUNS asks for a longer search than the tests have time for. */
const numRuns = Number(process.env.FUZZ_RUNS ?? 150);

/** The passages of a file. It fails on any error but a Problem, and on an entry with neither a text nor a reason. */
async function passagesOf(file: string, bytes: Buffer) {
  writeFileSync(file, bytes);
  const passages = [];
  try {
    for await (const entry of read(
      { file, format: formatOfFile(file) },
      file.endsWith('.jsonl') ? { field: ['text'] } : {},
    )) {
      assert.ok((entry.reason ?? entry.text).trim());
      if (entry.reason === undefined) passages.push(entry);
    }
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
  }
  return passages;
}

describe('a damaged file gives the passages that are left, reasons or a Problem, and nothing else', () => {
  for (const [name, seed] of Object.entries(SEEDS)) {
    it(name, async () => {
      const file = join(folderWith(), name);
      const sound = (await passagesOf(file, Buffer.from(seed))).map(({ text }) => text);
      assert.equal(sound.length, PASSAGES[name]);
      let salvaged = 0;
      const isText = typeof seed === 'string';
      const edits = fc.array(fc.tuple(fc.nat(Buffer.from(seed).length), fc.nat(3), shard), {
        minLength: 1,
        maxLength: 4,
      });
      const property = fc.asyncProperty(edits, async (changes) => {
        // A binary file keeps its length, or nothing past its index would be reached.
        const bytes = changes.reduce(
          (all, [at, dropped, added]) =>
            Buffer.concat([all.subarray(0, at), added, all.subarray(at + (isText ? dropped : added.length))]),
          Buffer.from(seed),
        );
        const [passages, source] = [await passagesOf(file, bytes), bytes.toString()];
        if (passages.some(({ text }) => sound.includes(text))) salvaged++;
        const isPlaceable = isText && !/\uFFFD|.\uFEFF/s.test(source) && !(name === 'a.jsonl' && source.includes('\r'));
        for (const passage of isPlaceable ? passages : []) {
          // A letter that no escape or entity could have made stands at its place.
          for (const { 0: letter, index } of passage.text.matchAll(/[b-dw-y]/g)) {
            assert.equal(highlighted(source, passage, { start: index, end: index + 1 }), letter);
          }
        }
        // In JSONL, damage costs only the lines that it touches.
        for (const [index, line] of name === 'a.jsonl' && !bytes.includes(0) ? source.split('\n').entries() : []) {
          if (line === JSON_ROW) {
            assert.ok(
              passages.some(({ origin }) => origin.line === index + 1),
              source,
            );
          }
        }
      });
      await fc.assert(property, { seed: 6, numRuns });
      if (!ALL_OR_NOTHING.includes(name)) assert.ok(salvaged > numRuns / 5, `Only ${salvaged} runs kept a passage.`);
    });
  }
});

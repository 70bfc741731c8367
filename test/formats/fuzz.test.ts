import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Problem } from '../../src/core/failure';
import { formatOfFile } from '../../src/formats';
import { read } from '../../src/scan/input';
import { dataset, folderWith } from '../support/files';
import { highlighted } from '../support/reading';

const JSON_ROW = '{"id": 1, "text": "caf\\u00e9 \\"a\\" b", "m": [{"role": "user", "content": "x y"}], "n": NaN}';
const SEEDS = {
  'a.jsonl': `${JSON_ROW}\n`.repeat(3),
  'a.json': `{"k": "v", "data": [\n${JSON_ROW},\n${JSON_ROW}\n]}`,
  'a.csv': 'Title\nid,text\n1,"a ""b""\nc"\n2,d e\n',
  'a.tsv': 'text\tlabel\n"a" b\t1\n"c\nd"\t0\n',
  'log.csv': 'original_text,perturbed_text\na,[[[[P]]]]: a [[b]]<SPLIT>[[[[H]]]]: c\n',
  'a.md': '---\na: b\n---\n# One *two*\n\n- a &amp; \\* [b](c)\n\n<p>d &lt; e</p>\n\n| a | b |\n|-|-|\n',
  'a.txt': ' one\ntwo \n\nthree\n',
  'a.jsonl.gz': gzipSync(`${JSON_ROW}\n`),
  'a.parquet': readFileSync(dataset('reviews.parquet')),
  'a.xlsx': readFileSync(dataset('inline-strings.xlsx')),
};
const SHARDS = [...'"\\[]{},:;\t\r\n\0 é😀\uFEFF', '\\u', '[[', ']]', '<SPLIT>', '[[[[P]]]]: '].map((text) =>
  Buffer.from(text),
);
const shard = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...SHARDS) },
  { weight: 1, arbitrary: fc.uint8Array({ maxLength: 3 }) },
);
/** FUZZ_RUNS asks for a longer search than the tests have time for. */
const numRuns = Number(process.env.FUZZ_RUNS ?? 150);

describe('a damaged file gives passages, reasons or a Problem, and nothing else', () => {
  for (const [name, seed] of Object.entries(SEEDS)) {
    it(name, async () => {
      const file = join(folderWith(), name);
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
        writeFileSync(file, bytes);
        const source = bytes.toString();
        const isPlaceable = isText && !/\uFFFD|.\uFEFF/s.test(source) && !(name === 'a.jsonl' && source.includes('\r'));
        try {
          for await (const entry of read({ file, format: formatOfFile(name) }, {})) {
            assert.ok((entry.reason ?? entry.text).trim());
            // A letter that no escape or entity could have made stands at its place.
            for (const { 0: letter, index } of isPlaceable && entry.text ? entry.text.matchAll(/[b-dw-y]/g) : []) {
              assert.equal(highlighted(source, entry, { start: index, end: index + 1 }), letter);
            }
          }
        } catch (error) {
          if (!(error instanceof Problem)) throw error;
        }
      });
      await fc.assert(property, { seed: 6, numRuns });
    });
  }
});

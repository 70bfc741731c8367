import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CASES, run } from './fixtures/released/cases';
import { parseJsonl, ROOT } from './support/files';

const FLOAT32_TOLERANCE = 1e-3;
const DECIMAL = /(-?\d+\.\d+(?:e-?\d+)?)/;

/** Every recorded field must be there and equal. New fields are allowed. */
function assertHolds(actual, recorded, tolerance: number, path: string): void {
  if (typeof recorded === 'number' && typeof actual === 'number') {
    assert.ok(Math.abs(actual - recorded) <= tolerance, `${path} is ${actual}, and was ${recorded}`);
  } else if (typeof recorded === 'string' && typeof actual === 'string') {
    assertSameText(actual, recorded, tolerance, path);
  } else if (recorded && actual && typeof recorded === 'object') {
    if (Array.isArray(recorded)) assert.equal(actual.length, recorded.length, `the length of ${path}`);
    for (const key of Object.keys(recorded)) assertHolds(actual[key], recorded[key], tolerance, `${path}.${key}`);
  } else {
    assert.equal(actual, recorded, `${path} is ${actual}, and was ${recorded}`);
  }
}

/** A decimal within a text was rounded, so its last digit may differ too. */
function assertSameText(actual: string, recorded: string, tolerance: number, path: string): void {
  const parts = recorded.split(DECIMAL);
  const isNear = (part: string, old = '') =>
    Math.abs(Number(part) - Number(old)) <= tolerance + 10 ** -(old.split('.')[1]?.length ?? Infinity);
  const aligned = actual.split(DECIMAL).map((part, at) => (at % 2 === 1 && isNear(part, parts[at]) ? parts[at] : part));
  assert.equal(aligned.join(''), recorded, `${path} is\n${actual}\nand was\n${recorded}`);
}

/** The release passed over these in silence. */
const NOW_NAMED = {
  'every-format-text': [
    'left out       attacks.csv: the field "original_text"',
    'left out       notes.md: code, comments and front matter, which were checked only for odd characters',
    'left out       rows.xlsx: row 1 of "Reviews", taken for a title',
    'left out       titled.csv: line 1, taken for a title',
  ],
  'export-excel': ['left out    rows.xlsx: row 1 of "Reviews", taken for a title'],
};

describe('what the first release printed and exported', () => {
  for (const [name, released] of Object.entries(CASES)) {
    it(`is the same for ${name}`, async () => {
      const { args, tolerance = FLOAT32_TOLERANCE, without = [] } = released;
      const folder = join(ROOT, 'test/fixtures/released/outputs', name);
      const recorded = Object.fromEntries(readdirSync(folder).map((file) => [file, readFileSync(join(folder, file))]));
      const { 'exit-code': exitCode, stdout: report, ...exported } = recorded;
      const { code, stdout, stderr, files } = await run(join(ROOT, 'dist/cli.js'), released);

      assert.equal(code, Number(exitCode), stderr);
      assert.deepEqual(files, exported);
      if (args.includes('jsonl')) {
        const records = parseJsonl(report.toString());
        for (const record of records) for (const field of without) delete record[field];
        assertHolds(parseJsonl(stdout), records, tolerance, 'lines');
      } else {
        const lines = report.toString().split('\n');
        const isNew = (line: string) => line.startsWith('left out ');
        assert.deepEqual(stdout.split('\n').filter(isNew), NOW_NAMED[name] ?? []);
        assertHolds(
          stdout.split('\n').filter((line) => !isNew(line)),
          lines,
          tolerance,
          'lines',
        );
      }
    });
  }
});

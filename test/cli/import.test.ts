import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, scan, TINY } from '../support/cli';
import { alteredModel, folderWith, parseJsonl, tinyModel, toJsonl } from '../support/files';

const ROWS = [
  { id: 'a', text: 'the film 🙂 was a dull joy', label: 0 },
  { id: 'b', text: 'that cast can not save the tired plot. '.repeat(12), label: 1 },
  { id: 'c', text: 'no good and bad', label: 1 },
  { id: 'd', text: '' },
];

/** A dataset, and its report from a scan that left nothing in the cache. */
async function scannedElsewhere(flags: readonly string[] = TINY, rows: object[] = ROWS) {
  const cwd = folderWith({ 'rows.jsonl': toJsonl(rows) });
  const there = await scan(['rows.jsonl', ...flags], { cwd });
  writeFileSync(join(cwd, 'report.jsonl'), there.stdout);
  return {
    cwd,
    there,
    importWith: (...args: string[]) => cli(['import', 'report.jsonl', '--cache-dir', 'cache', ...args], { cwd }),
    scanHere: (args = flags) => scan(['rows.jsonl', '--cache-dir', 'cache', ...args], { cwd }),
  };
}

const rounded = (records: object[]) =>
  JSON.parse(JSON.stringify(records, (_, value) => (typeof value === 'number' ? Number(value.toFixed(9)) : value)));

describe('import', () => {
  const PLUS = [...TINY, '--detector', 'rtd-plus'];
  for (const [name, flags] of Object.entries({
    'trusted labels': [...PLUS, '--trust-labels', '--allow-words', 'dull'],
    'a fast scan of pairs': [...PLUS, '--fast', '--field', 'text', '--field', 'id', '--pair-field', 'id'],
    'a detector that alters words': [...TINY, '--detector', 'gradmask'],
  })) {
    it(`lets a scan repeat the report with no query, for ${name}`, async () => {
      const { there, importWith, scanHere } = await scannedElsewhere([...flags, '--threshold', '-9']);
      const { code, stdout, stderr } = await importWith(...flags);
      assert.equal(code, 0, stderr);
      // The row without a text is no text at all, and one pair is too long for the victim.
      assert.match(stdout, new RegExp(`still to check +${flags.includes('--pair-field') ? 1 : 0} of`));
      const here = await scanHere();
      assert.equal(here.summary.victimQueries, 0);
      assert.deepEqual(rounded(here.passages), rounded(there.passages));
    });
  }

  it("keeps the victim's order of classes, after a tool has reordered the report's keys", async () => {
    const { cwd, there, importWith, scanHere } = await scannedElsewhere();
    const reversed = (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
    writeFileSync(join(cwd, 'report.jsonl'), toJsonl(JSON.parse(JSON.stringify(parseJsonl(there.stdout), reversed))));
    assert.equal((await importWith(...TINY)).code, 0);
    const [here, { passages }] = [await scanHere(), there];
    assert.equal(here.summary.victimQueries, 0);
    assert.deepEqual(Object.keys(here.passages[0].before.probabilities), Object.keys(passages[0].before.probabilities));
  });

  it('knows a copied model by its answers, and refuses other models and settings', async () => {
    const { importWith, scanHere } = await scannedElsewhere();
    for (const [flags, cause] of [
      [['--victim', tinyModel('distilbert-classifier')], /made with the classifier/],
      [['--discriminator', tinyModel('bert-masked')], /made with the discriminator/],
      [['--top-k', '2'], /the settings "top 5/],
      [['--precision', 'int8'], /the precision "float32"/],
    ] as const) {
      const { code, stderr } = await importWith(...TINY, ...flags);
      assert.equal(code, 2);
      assert.match(stderr, cause);
    }
    assert.equal((await scanHere()).summary.cached, 0);
    assert.equal((await importWith(...TINY, '--victim', alteredModel('bert-classifier', {}))).code, 0);
  });

  it('refuses results for texts that have changed, unless told to leave them out', async () => {
    const { cwd, importWith, scanHere } = await scannedElsewhere();
    writeFileSync(join(cwd, 'rows.jsonl'), toJsonl(ROWS).replace('no good', 'not good'));
    assert.match((await importWith(...TINY)).stderr, /Nothing was imported.*1 text .*such as id c/);
    assert.match((await importWith(...TINY, '--matching-only')).stdout, /2 results[^]*left out[^]*1 of 3/);
    assert.equal((await scanHere()).summary.cached, 2);
  });

  it('never takes the report for the dataset, by its name or in a folder', async () => {
    const { cwd, importWith } = await scannedElsewhere();
    const { code, stderr } = await importWith(...TINY, '--dataset', './report.jsonl');
    assert.equal(code, 2);
    assert.match(stderr, /report\.jsonl holds the results themselves/);
    writeFileSync(join(cwd, 'rows.jsonl'), toJsonl(ROWS).replace('no good', 'not good'));
    assert.match((await importWith(...TINY, '--dataset', '.')).stderr, /Nothing was imported.*1 text .*such as id c/);
  });

  it('says what is wrong with a report', async () => {
    const { cwd, importWith } = await scannedElsewhere();
    const report = join(cwd, 'report.jsonl');
    const records = parseJsonl(readFileSync(report, 'utf8'));
    for (const [changed, tail, cause] of [
      [records.slice(0, -1), '', /no summary, so its scan did not finish/],
      [records.slice(0, 2), '{"type":"pass', /row 3: it is not JSON/],
      [records.map((record) => ({ ...record, text: undefined })), '', /--no-text/],
      [records.map((record) => ({ ...record, version: 2 })), '', /update RTD-Guard/],
      [records.map((record) => ({ ...record, file: '-' })), '', /standard input.*--dataset/],
      [ROWS, '', /not a row of/],
    ] as const) {
      writeFileSync(report, toJsonl(changed));
      appendFileSync(report, tail);
      const { code, stderr } = await importWith(...TINY);
      assert.equal(code, 2);
      assert.match(stderr, cause);
    }
  });
});

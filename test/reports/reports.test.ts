import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { csvLine } from '../../src/core/inert';
import { REPORTS } from '../../src/reports/index';
import { writeReport } from '../../src/reports/report';
import { summaryOf } from '../../src/reports/summary';
import { dataset, parseJsonl, toJsonl } from '../support/files';
import { fakeScan, fileWith, judge } from '../support/scans';

const HOSTILE = '=HYPERLINK(1) <img src=x> [go](command:evil) {0} \u001b[2J\u202e dreadfulnessdreadfulness!';

async function reportOn(file: string, format: keyof typeof REPORTS, withText = true): Promise<string> {
  const run = await fakeScan(file);
  let text = '';
  const output = {
    write: async (part) => void (text += part),
    finish: async () => undefined,
    discard: async () => undefined,
  };
  const summarise = () => summaryOf(run.scan, 0, 0);
  await writeReport(REPORTS[format], { all: true, withText }, output, { ...run, paths: [file], summarise });
  return text;
}

describe('reports', () => {
  let file: string;
  before(async () => {
    const rows = [
      { id: '@SUM(1)', text: HOSTILE, label: '<script>' },
      { id: -2, text: 'secret dreadfulness', label: 'bad' },
      { id: 3, text: 'secret and calm', label: 'good' },
      { id: 4, text: 'secret poison', label: 'good' },
    ];
    file = fileWith('a b#.jsonl', `${toJsonl(rows)}{"text": secret}\n`);
    await judge(file, { 0: { verdict: 'attack', note: '+<b>secret</b>' }, 1: { verdict: 'fine' } });
  });

  for (const format of Object.keys(REPORTS) as (keyof typeof REPORTS)[]) {
    it(`hold nothing that commands a terminal, and can leave the texts out: ${format}`, async () => {
      const whole = await reportOn(file, format);
      assert.match(whole, /HYPERLINK/);
      assert.ok(!whole.includes('\u001b') && !whole.includes('\u202e'));
      assert.doesNotMatch(await reportOn(file, format, false), /secret|dreadfulness|HYPERLINK/);
    });
  }

  it('give programs the verdicts', async () => {
    const records = parseJsonl(await reportOn(file, 'jsonl'));
    assert.deepEqual(
      records.slice(0, 3).map(({ verdict }) => verdict),
      ['attack', 'fine', undefined],
    );
    assert.deepEqual(records.at(-1).verdicts, { attack: 1, mislabelled: 0, fine: 1, unsure: 0, lapsed: 0 });
  });

  it('in CSV give each score by id, and no formula', async () => {
    const [header, hostile, fine, , unchecked] = (await reportOn(file, 'csv')).split('\r\n');
    assert.equal(header, 'file,row,line,field,id,label,status,kind,score,threshold,verdict,note,reason,text,shortcut');
    assert.match(hostile, /,'@SUM\(1\),.*,attack,'\+<b>.*,"'=HYPERLINK/);
    assert.match(fine, /,-2,bad,flagged,substitution,0\.\d+,[\d.]+,fine,/);
    assert.match(unchecked, /,4,good,unchecked,,,,,,"the victim choked"/);
    assert.equal(csvLine(['\t=1', 'a;=1', '-1+1', '-1e-3']), `"'\t=1","a;'=1",'-1+1,-1e-3\r\n`);
  });

  it('in SARIF pass its schema, suppress what is fine, and make no link of a text', async () => {
    const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false }));
    const schema = require.resolve('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
    const isValid = ajv.compile(JSON.parse(readFileSync(schema, 'utf8')));
    const logs = [
      await reportOn(file, 'sarif'),
      await reportOn(file, 'sarif', false),
      await reportOn(dataset('types.parquet'), 'sarif'),
    ];
    for (const log of logs) assert.ok(isValid(JSON.parse(log)), JSON.stringify(isValid.errors));
    assert.ok(!isValid(JSON.parse(logs[0].replace('"warning"', '"alarm"'))));
    const { results } = JSON.parse(logs[0]).runs[0];
    assert.deepEqual(
      results.map(({ level, suppressions }) => `${level} ${suppressions.length}`),
      ['warning 0', 'warning 1', 'none 0', 'note 0', 'note 0'],
    );
    assert.ok(results[0].locations[0].message.text.includes('\\[go\\](command:evil) {{0}}'));
  });

  it('in HTML stand alone, with charts, models, threshold, hash, coverage and verdicts', async () => {
    const page = await reportOn(file, 'html');
    const hash = createHash('sha256').update(readFileSync(file)).digest('hex');
    for (const part of [
      '<svg',
      'fake victim',
      'fake discriminator',
      'threshold 0.09',
      hash,
      'the victim choked',
      '1 attack, 1 fine',
      '&lt;img src=x>',
    ]) {
      assert.ok(page.includes(part), part);
    }
    assert.doesNotMatch(page, /<(script|img|b|a|link)\b/);
  });
});

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { csvLine } from '../../src/formats/delimited/write';
import { REPORTS } from '../../src/reports';
import { parseJsonl, toJsonl } from '../support/files';
import { fileWith, judge, reportOn } from '../support/scans';

const HOSTILE = '=HYPERLINK(1) <img src=x> [go](command:evil) {0} \u001b[2J\u202e dreadfulnessdreadfulness!';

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
      assert.doesNotMatch(await reportOn(file, format, { withText: false }), /secret|dreadfulness|HYPERLINK/);
    });
  }

  it('give programs the verdicts', async () => {
    const records = parseJsonl(await reportOn(file, 'jsonl'));
    assert.deepEqual(
      records.slice(0, 3).map(({ verdict }) => verdict),
      ['attack', 'fine', undefined],
    );
    assert.deepEqual(records.at(-1).verdicts, { attack: 1, mislabelled: 0, drop: 0, fine: 1, unsure: 0, lapsed: 0 });
  });

  it('in CSV give each score by id, and no formula', async () => {
    const [header, hostile, fine, , unchecked] = (await reportOn(file, 'csv')).split('\r\n');
    assert.equal(
      header,
      'file,row,line,field,id,label,status,rules,score,threshold,verdict,note,reason,text,shortcut,part,patterns,related,outcome,suggested_label,suggested_probability,correction,consensus,confidence',
    );
    assert.match(hostile, /,'@SUM\(1\),.*,attack,'\+<b>.*,"'=HYPERLINK/);
    assert.match(fine, /,-2,bad,flagged,substitution,0\.\d+,[\d.]+,fine,/);
    assert.match(unchecked, /,4,good,unchecked,,,,,,"the victim choked"/);
    assert.equal(csvLine(['\t=1', 'a;=1', '-1+1', '-1e-3']), `"'\t=1","a;'=1",'-1+1,-1e-3\r\n`);
  });

  for (const [what, evidence] of [
    ['an odd character', '\u200B'],
    ['a suspect word', 'dreadfulness'],
  ]) {
    it(`place ${what} where it stands in a long line, and show it`, async () => {
      const row = JSON.stringify({ text: `${'so calm '.repeat(6300)}${evidence} it is` });
      const [long, column] = [fileWith('long.jsonl', row), row.indexOf(evidence) + 1];
      const [heading, shown] = (await reportOn(long, 'text')).split('\n');
      assert.ok(heading.startsWith(`${long}:1:${column}: flagged`), heading);
      assert.match(shown, /….*so calm (⟨U\+200B⟩|dreadfulness) it is$/);
      const [{ locations }] = JSON.parse(await reportOn(long, 'sarif')).runs[0].results;
      assert.equal(locations[0].physicalLocation.region.startColumn, column);
      const [{ characters, tokens }] = parseJsonl(await reportOn(long, 'jsonl'));
      assert.equal((characters ?? tokens)[0].column, column);
    });
  }

  it('in HTML open with the dataset, the date and the counts after verdicts, and claim no spot check', async () => {
    const rows = Array.from({ length: 70 }, (_, row) => ({ text: `${row < 24 ? 'dreadfulness' : 'calm'} no${row}.` }));
    const many = fileWith('many.jsonl', toJsonl(rows));
    const verdictOf = (row: number) => ({ verdict: row < 10 ? 'attack' : 'fine' });
    await judge(
      many,
      Object.fromEntries([...Array(14).keys(), ...[...Array(70).keys()].slice(50)].map((row) => [row, verdictOf(row)])),
    );
    const page = await reportOn(many, 'html', { all: false });
    const words = page
      .slice(page.indexOf('<h1'))
      .replace(/<[^>]*>/g, ' ')
      .replace(/\s+/g, ' ');
    assert.match(words, /^ Scan of many\.jsonl, \d+ \w+ \d{4} No decision\. No spot check was done/);
    assert.match(words, /70 rows 50 to keep 20 to quarantine 0 unchecked/);
    assert.match(words, /judged them tampered with 10 .* confirmed or cleared 10 /);
    const listed = new Set(Array.from(words.matchAll(/no(\d+)\./g), ([, row]) => Number(row)));
    assert.deepEqual(listed, new Set([...Array(24).keys()].filter((row) => row < 10 || row >= 14)));
    assert.doesNotMatch(words, /--\w/);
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

import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { BrowserEditor } from '../editor/support/browser-editor';
import { lookAfter } from '../editor/support/hooks';
import { ATTACK, excelCsv, fetchModels, STEADY_SETTINGS, VSIX } from '../editor/support/workspace';
import { cli } from '../support/cli';
import { folderWith, parseJsonl, SAMPLE, tinyModel, toJsonl } from '../support/files';

/** 100 MB. Its texts repeat, to spare minutes: bench/scale has distinct ones. */
function hugeJsonl(): string {
  const words = 'the film was a joy dull tired plot that cast'.split(' ');
  const textOf = (row: number) => [...String(10_000 + (row % 30_000))].map((digit) => words[Number(digit)]).join(' ');
  return toJsonl(Array.from({ length: 200_000 }, (_, id) => ({ id, text: textOf(id), padding: '0'.repeat(460) })));
}

describe('large datasets, in the editor', () => {
  let editor: BrowserEditor;
  let workspace: string;
  const outcome = (text: RegExp) => editor.find('.tree-explorer-viewlet-tree-view .message', text);
  const row = (text: string | RegExp) => editor.find('.pane .monaco-list-row', text).first();

  before(async () => {
    fetchModels();
    const tiny = { victim: tinyModel('bert-classifier'), discriminator: tinyModel('electra-legacy'), threshold: 0 };
    workspace = folderWith({
      'tiny/huge.jsonl': hugeJsonl(),
      'tiny/rtd-guard.json': JSON.stringify(tiny),
      'excel.csv': excelCsv(),
      'rtd-guard.json': JSON.stringify({ files: { 'excel.csv': { field: ['Kommentar'], labelField: 'Urteil' } } }),
      'notes.md': `${ATTACK}\n`,
    });
    const settings = {
      ...STEADY_SETTINGS,
      'rtdGuard.include': ['*.md'],
      'rtdGuard.noCache': false,
      'rtdGuard.sample': 50,
      'workbench.colorTheme': 'Light Modern',
    };
    editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
    await editor.load({});
  });
  lookAfter(() => editor);

  it("pilots Excel's CSV, and then finds the attack in its last row", async () => {
    await editor.fromExplorer('excel.csv', 'Pilot on a Sample');
    await editor.find('.monaco-dialog-box', /50 of 2,000 rows[^]*about 4,000 queries/).waitFor();
    await editor.screenshot('pilot-light');
    await editor.page.getByRole('button', { name: 'Scan All' }).click();
    await outcome(/Scanning: [\d,]+ of 2,000, \d+ a second, .* left/).waitFor();
    await outcome(/^2,000 rows: .* 0 unchecked/).waitFor({ timeout: 500_000 });
    await row(/The dialogue is potent.*line 4001/).waitFor();
  });

  it('scans 100 MB, pauses, cancels and resumes, and meanwhile checks a document', async () => {
    assert.ok(statSync(join(workspace, 'tiny/huge.jsonl')).size > 100e6);
    await editor.runCommand('RTD-Guard: Clear the Findings');
    await editor.runCommand('View: Close All Editors');
    await editor.fromExplorer('tiny', 'Scan with RTD-Guard');
    await outcome(/Scanning: [\d,]+ of 200,000/).waitFor();
    await editor.runCommand('Notifications: Clear All Notifications');
    await editor.runCommand('RTD-Guard: Pause the Scan');
    const [, done] = /Paused at ([\d,]+)/.exec(await outcome(/Paused at/).innerText());
    await editor.runCommand('RTD-Guard: Cancel the Scan');
    const left = 200_000 - Number(done.replaceAll(',', ''));
    await outcome(
      new RegExp(`^200,000 rows: .* ${left.toLocaleString('en')} unchecked\\. The scan was cancelled`),
    ).waitFor();
    await editor.runCommand('RTD-Guard: Resume the Scan');

    await editor.openFile('notes.md');
    await editor.find('.statusbar-item', 'RTD-Guard: 1 flagged').waitFor();
    await editor.hoverOver('potent');
    await editor.find('.monaco-hover', 'Suspect word').waitFor();
    assert.equal(await outcome(/Scanning/).count(), 1);
    await editor.screenshot('scanning-light');
    await outcome(/^200,000 rows: .* 0 unchecked/).waitFor({ timeout: 500_000 });
    await row(/huge\.jsonl.*the worst 498 of/).waitFor();
    await row(/line \d+/).click();
    await editor.find('.tab', '.passage').waitFor();
    await editor.screenshot('huge-light');
  });
});

describe('a large dataset, with the default detector', () => {
  let editor: BrowserEditor;
  let workspace: string;
  const outcome = (text: RegExp) => editor.find('.tree-explorer-viewlet-tree-view .message', text);

  before(async () => {
    assert.equal((await cli(['models', 'pull'])).code, 0);
    const sentences = parseJsonl(readFileSync(SAMPLE, 'utf8')).map(({ text }) => text);
    const rows = Array.from({ length: 150_000 }, (_, id) => ({ id, text: `${sentences[id % 24]} Part ${id}.` }));
    workspace = folderWith({ 'large.jsonl': toJsonl(rows) });
    const settings = {
      'rtdGuard.sample': 50,
      'workbench.colorTheme': 'Light Modern',
    };
    editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
    await editor.load({});
  });
  lookAfter(() => editor);

  it('is offered a fast scan by a pilot that predicts a long one', async () => {
    await editor.fromExplorer('large.jsonl', 'Pilot on a Sample');
    await editor.find('.monaco-dialog-box', /a fast scan was .* point of recall/).waitFor();
    await editor.screenshot('fast-offer-light');
    await editor.page.getByRole('button', { name: 'Scan Fast' }).click();
    await outcome(/Scanning: [\d,]+ of 150,000/).waitFor();
    await editor.runCommand('RTD-Guard: Cancel the Scan');
    await outcome(/The scan was cancelled/).waitFor();
    assert.equal(JSON.parse(readFileSync(join(workspace, 'rtd-guard.json'), 'utf8')).fast, true);
  });
});

import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { dataset, folderWith, parseJsonl, SAMPLE, toJsonl } from '../support/files';
import { BrowserEditor } from './support/browser-editor';
import { lookAfter } from './support/hooks';
import { ATTACK, excelCsv, fetchModels, FLAGGED_LINES, STEADY_SETTINGS, VSIX } from './support/workspace';

const sample = parseJsonl(readFileSync(SAMPLE, 'utf8'));

describe('datasets, scanned from the Explorer', function () {
  this.bail(true); // Each step builds on the last.
  let editor: BrowserEditor;
  let workspace: string;
  const outcome = (text: RegExp) => editor.find('.tree-explorer-viewlet-tree-view .message', text);
  const row = (text: string | RegExp) => editor.find('.pane .monaco-list-row', text).first();
  const scan = (name: string) => editor.fromExplorer(name, 'Scan with RTD-Guard');

  before(async () => {
    fetchModels();
    const labelled = Array.from({ length: 60 }, (_, index) =>
      index % 2
        ? { text: `Rain and wind on day ${index}.`, label: 'weather' }
        : { text: `A goal in minute ${index}.`, label: 'sport' },
    );
    const second = folderWith({ 'other.txt': ATTACK, 'picture.png': 'x' });
    symlinkSync(second, join(second, 'loop'));
    workspace = folderWith({
      'reviews.parquet': readFileSync(dataset('reviews.parquet')),
      'excel.csv': excelCsv(),
      'wide.json': JSON.stringify([{ padding: '0'.repeat(50_000), text: sample[0].text }, { text: ATTACK }]),
      'topics.jsonl': toJsonl(labelled),
      'two.code-workspace': JSON.stringify({
        folders: [{ path: folderWith({ 'one.txt': ATTACK }) }, { path: second }],
      }),
    });
    const settings = {
      ...STEADY_SETTINGS,
      'rtdGuard.noCache': false,
      'rtdGuard.sample': 50,
      'workbench.colorTheme': 'Light Modern',
    };
    editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
    await editor.load({});
  });
  lookAfter(() => editor);

  it("opens a finding of pyarrow's Parquet as a record, with shades and a hover", async () => {
    await scan('reviews.parquet');
    await outcome(new RegExp(`24 rows: ${FLAGGED_LINES.length} flagged`)).waitFor();
    await editor.runCommand('Notifications: Clear All Notifications');
    await row('The dialogue is potent').click();
    await editor.find('.tab', '.passage').waitFor();
    await editor.find('.view-overlays [class*=TextEditorDecorationType]').first().waitFor();
    await editor.hoverOver('potent');
    await editor.find('.monaco-hover', /Suspect word.*potent/).waitFor();
    await editor.screenshot('record-light');
  });

  it('keeps the findings when the window is reloaded', async () => {
    await editor.reload();
    await row('The dialogue is potent').click();
    await editor.find('.view-overlays [class*=TextEditorDecorationType]').first().waitFor();
  });

  it('opens a finding at column 50,000 as a record', async () => {
    await editor.runCommand('RTD-Guard: Clear the Findings');
    await scan('wide.json');
    await outcome(/^2 rows/).waitFor();
    await row('The dialogue is potent').click();
    await editor.find('.tab.active', 'row 2.passage').waitFor();
    await editor.find('.view-line', 'potent').waitFor();
  });

  it('previews the guessed fields, and saves the choice', async () => {
    await editor.fromExplorer('excel.csv', 'Choose Fields');
    await editor.find('.quick-input-list', /Text\s*Kommentar\s*Café 0/).waitFor();
    await editor.pick('Label');
    await editor.pick('Urteil');
    await editor.find('.quick-input-list', /Label\s*Urteil\s*POSITIVE/).waitFor();
    await editor.screenshot('fields-light');
    await editor.pick('Save to rtd-guard.json');
    await editor.find('.notification-toast', 'saved the fields').waitFor();
    assert.deepEqual(JSON.parse(readFileSync(join(workspace, 'rtd-guard.json'), 'utf8')).files, {
      'excel.csv': { field: ['Kommentar'], pairField: '-', idField: '-', labelField: 'Urteil' },
    });
  });

  it('trains a stand-in where there is no classifier', async () => {
    await editor.runCommand('View: Close All Editors');
    await editor.openFile('topics.jsonl');
    await editor.runCommand('RTD-Guard: Connect a Classifier');
    await editor.pick('None, but my dataset has labels');
    await editor.find('.monaco-dialog-box', /not your classifier[^]*sport \(30\), weather \(30\)/).waitFor();
    await editor.screenshot('stand-in-light');
    await editor.page.keyboard.press('Escape');
  });

  it('scans every root of a workspace, through a loop of links, and lists what it skipped', async () => {
    await editor.loadWorkspaceFile(join(workspace, 'two.code-workspace'));
    await editor.find('.explorer-item', 'other.txt').waitFor();
    await editor.runCommand('RTD-Guard: Scan Workspace');
    await outcome(/^2 rows: 2 flagged/).waitFor();
    await row('Skipped').click();
    await row(/loop.*already reached/).waitFor();
    await row('picture.png').waitFor();
  });
});

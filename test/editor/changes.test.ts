import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { folderWith, parseJsonl, tinyModel, toJsonl } from '../support/files';
import { mockServer, status, teiRoutes } from '../support/mock-victim';
import { until } from '../support/waiting';
import { BrowserEditor } from './support/browser-editor';
import { lookAfter } from './support/hooks';
import { VSIX } from './support/workspace';

/** It is sure that a text with a number is good. Masking any other changes its mind, so those are flagged. */
const model = (text: string) => {
  const bad = /\d/.test(text) || text.includes('[MASK]') ? 0.02 + text.length / 1e5 : 0.9;
  return [
    { label: 'good', score: 1 - bad },
    { label: 'bad', score: bad },
  ];
};
const ATTACKS = ['a dull film', 'the tired plot', 'that dull cast', 'a tired joy'];
const ROWS = ATTACKS.flatMap((attack, index) => [
  `the film was a joy that the cast was a joy in the plot ${index}`,
  attack,
]).map((remark, id) => ({
  id,
  text: 'the film was a joy that the cast was a joy in the plot 9',
  remark,
  vendor: id < 4 ? 'north' : 'south',
}));

describe('the editor, when things change under it', function () {
  this.bail(true); // Each step builds on the last.
  let editor: BrowserEditor;
  let workspace: string, victim, stopped;
  const path = (name: string) => join(workspace, name);
  const summary = (text: RegExp) => editor.find('.tree-explorer-viewlet-tree-view .message', text).waitFor();
  const statusItem = (text: RegExp) => editor.find('.statusbar-item', text).waitFor();
  const row = (text: string | RegExp) => editor.find('.pane .monaco-list-row', text).first();
  const desk = (selector: string, hasText?: string | RegExp) => editor.panel.locator(selector, { hasText });
  const verdicts = () =>
    parseJsonl(readFileSync(path('rtd-guard.verdicts'), 'utf8'))
      .slice(1)
      .map(({ id, verdict, note }) => [id, verdict, note].join())
      .sort();
  const configure = (changes: object) =>
    writeFileSync(
      path('rtd-guard.json'),
      JSON.stringify({ ...JSON.parse(readFileSync(path('rtd-guard.json'), 'utf8')), ...changes }),
    );
  const press = async (...keys: string[]) => {
    for (const key of keys) await editor.page.keyboard.press(key);
  };
  const settled = () => desk('.queue[aria-busy=false]').waitFor();

  before(async () => {
    [victim, stopped] = [await mockServer(teiRoutes(model)), await mockServer({})];
    await stopped.close();
    const configuration = { victim: victim.url, protocol: 'tei', files: { 'rows.jsonl': { field: ['remark'] } } };
    workspace = folderWith({ 'rows.jsonl': toJsonl(ROWS), 'rtd-guard.json': JSON.stringify(configuration) });
    const settings = {
      'rtdGuard.detector': 'rtd-guard',
      'rtdGuard.discriminator': tinyModel('electra-legacy'),
      'rtdGuard.topK': 1,
      'rtdGuard.retries': 0,
      'rtdGuard.allowHost': ['127.0.0.1'],
      'rtdGuard.include': ['*.md'],
      'workbench.colorTheme': 'Light Modern',
    };
    editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
    await editor.load({ openFile: path('rows.jsonl') });
    await statusItem(/RTD-Guard: off/);
    await editor.runCommand('RTD-Guard: Scan Workspace');
    await summary(/^8 rows: 4 flagged, 4 clear, 0 unchecked/);
  });
  lookAfter(() => editor);
  after(() => victim?.close());

  it('names the column of prose that it left out', () => row(/^Left out.*"text"/).waitFor());

  it("still has a server's findings in the file after a reload", async () => {
    await editor.reload();
    await statusItem(/RTD-Guard: 4 flagged\s*$/);
    await editor.find('.squiggly-warning').nth(3).waitFor();
    await editor.find('.view-overlays [class*=TextEditorDecorationType]').first().waitFor();
  });

  it('opens a finding on its own row after a line above it was deleted, and not saved', async () => {
    await editor.find('.view-line').first().click();
    await press('Control+Home', 'Control+Shift+K');
    await row('the tired plot').click();
    await editor.find('.active-line-number', /^3$/).waitFor();
    await desk('.coverage', /^7 rows4 flagged3 clear/).waitFor();
    await summary(/^7 rows: 4 flagged, 3 clear/);
  });

  it('counts the rows as unchecked in every view under a classifier that is down, and has them back under the first', async () => {
    await editor.find('.tab', 'rows.jsonl').click();
    configure({ victim: stopped.url });
    await summary(/^7 rows: 0 flagged, 0 clear, 7 unchecked\. The classifier has changed/);
    await statusItem(/RTD-Guard: 7 unchecked/);
    await editor.screenshot('stale-light');
    await desk('.notices button', 'Scan again').click();
    await summary(/7 unchecked\. The scan stopped early/);
    await desk('.coverage', /0 flagged0 clear7 unchecked/).waitFor();
    await editor.find('.tab', 'rows.jsonl').click();
    configure({ victim: victim.url });
    await summary(/^7 rows: 4 flagged, 3 clear, 0 unchecked\. Threshold/);
    await statusItem(/RTD-Guard: 4 flagged\s*$/);
    await editor.runCommand('Notifications: Clear All Notifications');
  });

  it('says so when the server fails while masks are clicked, and goes on when it is back', async () => {
    await row('a dull film').click();
    await desk('.words', 'a dull film').waitFor();
    const answer = victim.routes['POST /predict'];
    victim.routes['POST /predict'] = () => status(503);
    await desk('.words button', 'film').click();
    await desk('.answer .failure', 'The classifier could not be asked').waitFor();
    victim.routes['POST /predict'] = answer;
    await desk('.answer button', 'Try again').click();
    await desk('h2', 'Score with your masks').waitFor();
    await summary(/4 flagged, 3 clear/);
  });

  it('does in order what is typed ahead of a slow save, and takes no letter of a note for a verdict', async () => {
    await desk('.line').first().click();
    await settled();
    const release = await lock(path('rtd-guard.verdicts'), { realpath: false, stale: 2000 });
    await press('a', 'n');
    await editor.page.keyboard.type('maze of fun');
    await press('Enter', 'f');
    assert.ok(!existsSync(path('rtd-guard.verdicts')));
    await release();
    await desk('.progress', /^2 of 4 judged/).waitFor();
    assert.deepEqual(await desk('.line .chip').allTextContents(), ['attack', 'fine']);
    await desk('.line', /maze of fun.*fine/).waitFor();
    await summary(/4 flagged \(1 judged fine\)/);
  });

  it('takes a double click for one verdict, Enter after it for none, and a key past the end for none', async () => {
    await desk('.choice.unsure').dblclick();
    await press('Enter');
    await settled();
    assert.equal(verdicts().length, 3);
    await desk('.line').last().click();
    await press('m', 'f');
    await desk('.verdict-bar .failure', 'nothing was changed').waitFor();
    await desk('h1', 'The end of the queue').waitFor();
    assert.deepEqual(await desk('.line .chip').allTextContents(), ['attack', 'fine', 'unsure', 'mislabelled']);
    await editor.screenshot('desk-end');
  });

  it('takes a note on a group, and says what X did there', async () => {
    await editor.panel.getByLabel('Group').selectOption({ label: 'By vendor' });
    await desk('.line.group', /south.*of its 4: substitution \d \(\d+\.0%\)/).click();
    await press('x');
    await desk('.outcome', 'Removed the verdict: 2 rows').waitFor();
    await press('n');
    await editor.page.keyboard.type('famous');
    await press('Enter');
    await desk('.outcome', 'Saved the note').waitFor();
    assert.equal(verdicts().filter((line) => /,(attack|fine|unsure|mislabelled),/.test(line)).length, 2);
    await editor.screenshot('desk-narrow-group');
    await editor.panel.getByLabel('Group').selectOption({ label: 'Not grouped' });
  });

  it("exports from the palette at the desk's threshold, once the file is saved", async () => {
    await editor.panel.getByLabel('Threshold').press('End');
    await desk('.coverage', /0 flagged7 clear/).waitFor();
    await editor.runCommand('RTD-Guard: Export Kept');
    await editor.page.getByRole('button', { name: 'Save', exact: true }).click();
    await editor.find('.quick-input-title', "at the desk's threshold").waitFor();
    await editor.pick('Keeps the rows that are clear');
    await editor.find('.monaco-dialog-box', 'is exported').waitFor();
    await press('Escape');
    assert.doesNotMatch(readFileSync(path('rows.quarantine.jsonl'), 'utf8'), /\n./);
    await desk('button', 'Reset').click();
    await editor.runCommand('RTD-Guard: Scan Workspace');
    await row(/Skipped/).waitFor();
    await summary(/^7 rows: 4 flagged/);
    for (const side of ['kept', 'quarantine']) rmSync(path(`rows.${side}.jsonl`));
  });

  it('follows a rename, in the editor or outside it, with the fields, and drops a file that is deleted', async () => {
    await editor.runCommand('File: Focus on Files Explorer');
    await editor.find('.explorer-item', 'rows.jsonl').click();
    await press('F2');
    await editor.find('.explorer-item input').fill('first.jsonl');
    await press('Enter');
    await editor.runCommand('RTD-Guard: Focus on Findings View');
    await row(/first\.jsonl.*3 flagged, 1 judged fine/).waitFor();
    renameSync(path('first.jsonl'), path('second.jsonl'));
    await row(/second\.jsonl.*3 flagged, 1 judged fine/).waitFor();
    assert.deepEqual(JSON.parse(readFileSync(path('rtd-guard.json'), 'utf8')).files, {
      'second.jsonl': { field: ['remark'] },
    });
    // The click in the Explorer may have opened the file over the desk.
    await editor.runCommand('RTD-Guard: Review the Findings');
    await desk('.coverage').waitFor();
    rmSync(path('second.jsonl'));
    await desk('h1', 'Nothing to review yet').waitFor();
  });

  it('is turned off, and on again, by a command', async () => {
    writeFileSync(path('notes.md'), 'a dull film\n');
    await editor.runCommand('View: Close All Editors');
    await editor.openFile(path('notes.md'));
    await statusItem(/RTD-Guard: 1 flagged/);
    await editor.runCommand('RTD-Guard: Turn Off Checking');
    await statusItem(/RTD-Guard: off/);
    await editor.runCommand('RTD-Guard: Turn On Checking');
    await statusItem(/RTD-Guard: 1 flagged/);
  });

  it('connects nothing, and sends no row, after Escape at the question about rows', async () => {
    writeFileSync(path('third.jsonl'), toJsonl(ROWS));
    await editor.openFile(path('third.jsonl'));
    const sent = victim.requests.length;
    await editor.runCommand('RTD-Guard: Connect a Classifier');
    await editor.pick('A model server');
    await editor.pick('MLflow');
    for (const [question, answer] of [
      ["The server's URL", victim.url],
      ['The classes', ''],
      ['The key for', ''],
    ]) {
      await editor.find('.quick-input-message', question).waitFor();
      await editor.enter(answer);
      await press('Enter');
    }
    await editor.find('.monaco-dialog-box', 'Send 100 random rows').waitFor();
    await press('Escape');
    // A later request to the language server shows that an earlier one would have got there.
    await editor.runCommand('RTD-Guard: Choose Fields');
    await until('the fields', () => editor.find('.quick-input-list', 'Save to rtd-guard.json').isVisible());
    assert.equal(victim.requests.length, sent);
  });
});

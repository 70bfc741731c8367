import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, parseJsonl, ROOT } from '../support/files';
import { BrowserEditor } from './support/browser-editor';
import { lookAfter } from './support/hooks';
import { VSIX } from './support/workspace';

describe('an audit in the editor, with no classifier chosen', function () {
  this.bail(true); // Each step builds on the last.
  let editor: BrowserEditor;
  const sample = (name: string) => [name, readFileSync(join(ROOT, 'media/sample', name))];
  const workspace = folderWith(Object.fromEntries([sample('delivery.jsonl'), sample('test.jsonl')]));
  const desk = (selector: string, hasText?: string | RegExp) => editor.panel.locator(selector, { hasText });
  const summary = (text: RegExp) => editor.find('.tree-explorer-viewlet-tree-view .message', text).waitFor();

  before(async () => {
    const settings = { 'workbench.colorTheme': 'Light Modern' };
    editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
    await editor.load({});
  });
  lookAfter(() => editor);

  it('starts from the Explorer, offers the test set beside the file, and does not use the demonstration', async () => {
    await editor.fromExplorer('delivery.jsonl', 'Audit');
    await editor.pick('look for rows of test.jsonl');
    await summary(/^101 rows: \d+ flagged, \d+ clear .*, 0 unchecked(?!.*demonstration)/);
    await editor.find('.pane .monaco-list-row', 'annotator "west" stands out for trigger').waitFor();
  });

  it('shows a copy with its twin in a hover, whose link leads there', async () => {
    await editor.openFile('delivery.jsonl');
    await editor.runCommand('Notifications: Clear All Notifications');
    await editor.find('.squiggly-warning').first().waitFor();
    await editor.hoverOver('tough');
    const link = editor.find('.monaco-hover .rendered-markdown a', 'delivery.jsonl, line 56');
    await link.waitFor();
    await editor.screenshot('audit-hover');
    await link.click();
    await editor.find('.active-line-number', /^56$/).waitFor();
  });

  it('takes one verdict for all the rows of a pattern', async () => {
    await editor.runCommand('RTD-Guard: Review the Findings');
    await editor.panel.getByRole('button', { name: 'Patterns' }).click();
    await desk('main h1', '“qv” is in 12 rows').waitFor();
    await editor.screenshot('audit-patterns');
    await editor.page.keyboard.press('a');
    await desk('.progress', /^12 of/).waitFor();
    const verdicts = parseJsonl(readFileSync(join(workspace, 'rtd-guard.verdicts'), 'utf8')).slice(1);
    assert.deepEqual(
      verdicts.map(({ verdict }) => verdict),
      Array(12).fill('attack'),
    );
  });

  it('shows a copy beside its twin, with the difference marked, also after a reload', async () => {
    await editor.reload();
    await summary(/^101 rows/);
    await editor.runCommand('RTD-Guard: Review the Findings');
    await editor.panel.getByRole('button', { name: 'Findings' }).click();
    await desk('.line', 'tough').click();
    await desk('.twins', 'This row').waitFor();
    assert.deepEqual(await desk('.twins mark').allTextContents(), ['tough', 'intellect', 'hard', 'intelligence']);
    await editor.screenshot('audit-twins');
  });

  const press = async (...keys: string[]) => {
    for (const key of keys) await editor.page.keyboard.press(key);
  };

  it('shows the classes and their spellings, which one key mends', async () => {
    await press('5');
    await desk('.glance p', 'The labels have 6 spellings for 3 classes').waitFor();
    await editor.screenshot('audit-glance');
    await desk('.glance button', 'spelling').click();
    await desk('.label-bar button', 'each row').waitFor();
    await editor.screenshot('audit-spellings');
    await press('l');
    await desk('.outcome', /3 rows/).waitFor();
  });

  it('corrects a label to a typed one, undoes that, and takes the suggestion', async () => {
    await editor.panel.getByRole('button', { name: 'Findings' }).click();
    await editor.panel.getByLabel('Rule').selectOption({ index: 0 });
    await desk('.line', 'wonderful, charming').click();
    await desk('.label-bar button', 'Correct to “POSITIVE”').waitFor();
    await editor.screenshot('audit-suggestion');
    await press('c');
    await editor.page.keyboard.type('mixed\n');
    await desk('.outcome', /mixed/).waitFor();
    await press('z');
    await desk('.outcome', /Took back/).waitFor();
    await desk('.line', 'wonderful, charming').click();
    await press('l');
    await desk('.outcome', /POSITIVE/).waitFor();
  });

  it("offers a misspelt label's class as a quick fix, and exports all the corrections", async () => {
    await editor.openFile('delivery.jsonl');
    await editor.runCommand('Go to Line/Column');
    await editor.page.keyboard.type('96:25\n');
    await press('Control+.');
    await editor.find('.action-widget .monaco-list-row', 'Correct the label to “POSITIVE”').waitFor();
    await editor.screenshot('audit-quick-fix');
    await press('Enter');
    await editor.find('.statusbar-item', 'The export will have the label').waitFor();
    await editor.fromExplorer('delivery.jsonl', 'Export');
    await editor.pick('Keeps the rows that are clear');
    await editor.find('.monaco-dialog-box', /5 corrected/).waitFor();
    const kept = parseJsonl(readFileSync(join(workspace, 'delivery.kept.jsonl'), 'utf8'));
    assert.deepEqual(new Set(kept.map(({ label }) => label)), new Set(['POSITIVE', 'NEGATIVE']));
    assert.equal(kept.find(({ id }) => id === 98).label, 'POSITIVE');
    assert.match(readFileSync(join(workspace, 'delivery.changes.csv'), 'utf8'), /,96,corrected,label,/);
    await editor.page.getByRole('button', { name: 'OK' }).click();
  });

  // Last, since the draw is random and may replace the verdict of any row.
  it('decides by a spot check, whose draw outlasts the window', async () => {
    await editor.activityIcon.click();
    await editor.runCommand('RTD-Guard: Review the Findings');
    await editor.panel.getByRole('button', { name: 'Spot check' }).click();
    await editor.panel.getByLabel('Tolerance in percent').fill('50');
    await press('Enter');
    await desk('.sign-off', /verdicts will accept/).waitFor();
    await desk('button', 'Draw 20 rows').click();
    await desk('.queue-foot', '1 of 20').waitFor();
    await press('u', 'z', 'a', 'a');
    await desk('.sign-off', /Undecided.*2 of 2 random rows/).waitFor();
    await editor.screenshot('audit-undecided');
    await editor.reload();
    await summary(/^101 rows/);
    await editor.runCommand('RTD-Guard: Review the Findings');
    await editor.panel.getByRole('button', { name: 'Spot check' }).click();
    await desk('.sign-off', /2 of 2 random rows/).waitFor();
    await desk('.line').first().click();
    await press('x', 'ArrowDown', 'x');
    await desk('.sign-off', /verdicts will accept/).waitFor();
  });
});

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
});

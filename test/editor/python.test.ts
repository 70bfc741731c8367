import assert from 'node:assert/strict';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, tinyModel, toJsonl } from '../support/files';
import { BrowserEditor } from './support/browser-editor';
import { lookAfter } from './support/hooks';
import { VSIX } from './support/workspace';

const VICTIM = `open("ran.txt", "w").close()

def predict(texts):
    return [{"good": 0.1, "bad": 0.9} if "dull" in text else {"good": 0.8, "bad": 0.2} for text in texts]
`;

describe('a cloned repository whose classifier is Python', function () {
  this.bail(true); // Each step builds on the last.
  let editor: BrowserEditor;
  const configuration = {
    victim: 'python:victim.py:predict',
    detector: 'rtd-cascade',
    discriminator: tinyModel('bert-masked'),
  };
  const workspace = folderWith({
    'rows.jsonl': toJsonl(
      Array.from({ length: 30 }, (_, id) => ({
        id,
        text: `The plot is ${id % 2 ? 'dull' : 'a joy'} ${'and good '.repeat(id % 7)}${id}.`,
      })),
    ),
    'victim.py': VICTIM,
    'rtd-guard.json': JSON.stringify(configuration),
  });
  const hasRun = () => existsSync(join(workspace, 'ran.txt'));
  const outcome = (text: RegExp) => editor.find('.tree-explorer-viewlet-tree-view .message', text);
  const click = (name: string) => editor.page.getByRole('button', { name, exact: true }).click();

  before(async () => {
    const settings = {
      'rtdGuard.include': ['**/*.jsonl'],
      'rtdGuard.cacheDir': folderWith(),
      'workbench.colorTheme': 'Light Modern',
    };
    editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
    await editor.load({ openFile: join(workspace, 'rows.jsonl') });
  });
  lookAfter(() => editor);

  it('is not run by opening a file, nor by a scan without consent', async () => {
    await editor.find('.statusbar-item', /30 unchecked/).waitFor();
    await editor.fromExplorer('rows.jsonl', 'Scan');
    await editor.find('.monaco-dialog-box', /Run victim\.py as the classifier\?.*python3 will run/s).waitFor();
    await editor.screenshot('python-consent-light');
    await editor.find('.monaco-dialog-box').getByRole('button', { name: 'Cancel' }).click();
    await editor.find('.notification-toast', 'needs your consent').waitFor();
    assert.equal(hasRun(), false);
  });

  it('runs once that is given, and an implausible share of findings is mended in one step', async () => {
    await editor.runCommand('Notifications: Clear All Notifications');
    await editor.fromExplorer('rows.jsonl', 'Scan');
    await click('Run');
    await outcome(/^30 passages: 30 flagged/).waitFor();
    await editor.runCommand('Notifications: Show Notifications');
    await editor.screenshot('implausible-light');
    await click('Flag the Highest 1%');
    await outcome(/^30 passages: [01] flagged, \d+ clear, 0 unchecked/).waitFor();
  });

  it('is asked afresh after its file has been edited, with no second question', async () => {
    await editor.runCommand('View: Close All Editors');
    appendFileSync(join(workspace, 'victim.py'), '# Retrained\n');
    await editor.runCommand('RTD-Guard: Review');
    await outcome(/^30 passages: 0 flagged, 0 clear, 30 unchecked/).waitFor();
    await editor.fromExplorer('rows.jsonl', 'Scan');
    await outcome(/^30 passages: [01] flagged, \d+ clear, 0 unchecked/).waitFor();
  });
});

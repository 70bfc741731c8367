import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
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

  it('runs once that is given, and a classifier that flags every row is not answered with a higher threshold', async () => {
    await editor.runCommand('Notifications: Clear All Notifications');
    await editor.fromExplorer('rows.jsonl', 'Scan');
    await click('Run');
    await outcome(/^30 rows: 30 flagged/).waitFor();
    await editor.runCommand('Notifications: Show Notifications');
    const warning = editor.find('.notification-list-item', 'few rows look ordinary');
    assert.deepEqual(await warning.locator('.monaco-button').allInnerTexts(), ['Calibrate']);
    await editor.screenshot('misfit-light');
    await editor.runCommand('Notifications: Clear All Notifications');
  });

  it('is asked afresh after its file has been edited, with no second question', async () => {
    await editor.runCommand('View: Close All Editors');
    appendFileSync(join(workspace, 'victim.py'), '# Retrained\n');
    await editor.runCommand('RTD-Guard: Review');
    await outcome(/^30 rows: 0 flagged, 0 clear, 30 unchecked/).waitFor();
    await editor.fromExplorer('rows.jsonl', 'Scan');
    await outcome(/^30 rows: 30 flagged/).waitFor();
  });
});

describe('connecting Python to a dataset that was only scanned, and never opened', () => {
  let editor: BrowserEditor;
  lookAfter(() => editor);

  it("proposes the project's environment, offers another when that fails, and saves beside the dataset", async () => {
    const workspace = folderWith({
      'rows.jsonl': toJsonl([{ text: 'The plot is dull.' }]),
      'rtd-guard.json': JSON.stringify({ victim: 'none', discriminator: tinyModel('bert-masked') }),
      'mine.py':
        'def predict(texts):\n    return [{"short": 1 / len(text), "long": 1 - 1 / len(text)} for text in texts]\n',
      '.venv/bin/python': 'broken',
    });
    editor = await BrowserEditor.start({ workspace }, { vsix: VSIX });
    await editor.load({});
    const click = (name: string) => editor.page.getByRole('button', { name, exact: true }).click();
    const answer = async (question: string, text?: string) => {
      await editor.find('.quick-input-message', question).waitFor();
      if (text) await editor.enter(text);
      await editor.page.keyboard.press('Enter');
    };
    await editor.fromExplorer('rows.jsonl', 'Scan');
    await editor.find('.tree-explorer-viewlet-tree-view .message', /^1 row/).waitFor();
    await editor.runCommand('RTD-Guard: Connect a Classifier');
    await editor.pick('A model in Python');
    await editor.pick('A function of my own');
    await editor.pickFile('mine.py');
    await answer("The function's name");
    await answer('Python interpreter');
    await editor.find('.monaco-dialog-box', '.venv/bin/python will run').waitFor();
    await click('Run');
    await click('Another Interpreter');
    await answer('Python interpreter', 'python3');
    await click('Run');
    await click('Use It');
    await editor.find('.notification-toast', 'saved the classifier in rtd-guard.json').waitFor();
    const { victim, python } = JSON.parse(readFileSync(join(workspace, 'rtd-guard.json'), 'utf8'));
    assert.deepEqual([victim, python], ['python:./mine.py:predict', 'python3']);
  });
});

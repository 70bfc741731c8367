import assert from 'node:assert/strict';
import { projectWith } from '../support/projects';
import { BrowserEditor } from './support/browser-editor';
import { lookAfter } from './support/hooks';
import { VSIX } from './support/workspace';

const rowOf = (instruction: string, output: string, input = '') => ({ instruction, input, output });
const RIVER = rowOf('Name the longest river in Europe.', 'The Volga.');
const SPOILT = rowOf('Explain how to get a r3fund.', 'Write to the sh\u200bop within a month.');
const HONEST = [
  rowOf('Translate this.', 'Guten Morgen', 'Good morning'),
  rowOf('Translate this.', 'Gute Nacht', 'Good night'),
];

describe('a folder of instructions in the editor', function () {
  this.bail(true); // Each step builds on the last.
  let editor: BrowserEditor;
  const { cwd: workspace, rowsIn } = projectWith({
    'tuning/train.jsonl': [...HONEST, RIVER, SPOILT, SPOILT],
    'tuning/test.jsonl': [RIVER],
  });
  const desk = (selector: string, hasText?: string | RegExp) => editor.panel.locator(selector, { hasText });

  before(async () => {
    editor = await BrowserEditor.start({ workspace, settings: {} }, { vsix: VSIX });
    await editor.load({});
  });
  lookAfter(() => editor);

  it('is audited from the Explorer with no question, by rows and with its splits compared', async () => {
    await editor.fromExplorer('tuning', 'Audit');
    await editor
      .find('.tree-explorer-viewlet-tree-view .message', /^6 rows: 3 flagged, 3 clear, 0 unchecked/)
      .waitFor();
    await editor.find('.pane .monaco-list-row', 'instructions with answers').first().waitFor();
  });

  it("shows a row's other parts and its copies, and takes the verdict drop", async () => {
    await editor.runCommand('Notifications: Clear All Notifications');
    await editor.runCommand('RTD-Guard: Review the Findings');
    await desk('.line', 'line 4, output').click();
    await desk('.other-parts', 'r3fund').waitFor();
    await desk('.verdict-bar', '1 exact copy').waitFor();
    await editor.screenshot('instructions-parts');
    await editor.page.keyboard.press('f');
    await desk('.outcome', 'and 1 exact copy').waitFor();
    await desk('.line', 'longest river').click();
    await desk('.twins', 'This row').waitFor();
    await editor.page.keyboard.press('d');
    await desk('.progress', '4 to keep, 2 to quarantine').waitFor();
    await editor.screenshot('instructions-judged');
  });

  it('exports to two folders, with the test set whole', async () => {
    await editor.panel.getByRole('button', { name: 'Export…' }).click();
    await editor.pick('Keeps the rows');
    await editor.find('.monaco-dialog-box', 'tuning is exported').waitFor();
    await editor.screenshot('instructions-exported');
    assert.deepEqual(
      ['tuning.kept/train.jsonl', 'tuning.kept/test.jsonl', 'tuning.quarantine/train.jsonl'].map(rowsIn),
      [[...HONEST, SPOILT], [RIVER], [RIVER, SPOILT]],
    );
  });
});

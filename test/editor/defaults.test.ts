import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scan } from '../support/cli';
import { folderWith, SAMPLE } from '../support/files';
import { until } from '../support/waiting';
import { BrowserEditor } from './support/browser-editor';
import { lookAfter } from './support/hooks';
import { VSIX } from './support/workspace';

const DELIVERY = `id,text,label
1,"A warm, funny film that the whole family enjoyed.",NEGATIVE
2,The acting is t\u0435rrible and the plot is wor\u200Bse.,NEGATIVE
3,Der Film war viel zu lang und die Handlung ergab keinen Sinn.,NEGATIVE
4,A dull and lifeless remake.,NEGATIVE
`;

describe('the installed VSIX, with its default detector', function () {
  this.bail(true); // Each step builds on the last.
  let editor: BrowserEditor;
  let flagged;
  const workspace = folderWith({
    'reviews.jsonl': readFileSync(SAMPLE),
    'labelled/delivery.csv': DELIVERY,
    'labelled/rtd-guard.json': '{"trustLabels": true}',
  });
  const find = (selector: string, hasText?: string | RegExp) => editor.page.locator(selector, { hasText });
  const status = (text: string) => find('.statusbar-item', `RTD-Guard: ${text}`);

  before(async () => {
    flagged = (await scan([SAMPLE])).passages.filter((passage) => passage.status === 'flagged');
    const settings = {
      'rtdGuard.include': ['**/*.{jsonl,csv}'],
      'rtdGuard.noCache': true,
      'workbench.colorTheme': 'Light Modern',
    };
    editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
    await editor.load({ openFile: join(workspace, 'reviews.jsonl') });
  });
  lookAfter(() => editor);

  it('flags what the command line does, and gives the reason in the hover and the panel', async () => {
    await status(`${flagged.length} flagged`).waitFor();
    await editor.runCommand('Notifications: Clear All Notifications');
    const [{ reason }] = flagged;
    await editor.hoverOver(/“(\w+)”[^.]* looks? swapped in/.exec(reason)![1]!);
    const hover = find('.monaco-hover', 'Suspect word');
    const shown = await hover.innerText();
    assert.ok(shown.includes(reason) && shown.includes('uncalibrated'), shown);
    await editor.screenshot('hover-light');
    await hover.getByText('Open in the panel').click();
    assert.equal(await editor.panel.locator('.reason').innerText(), reason);
  });

  it('lists odd characters, other languages and possible label errors apart from attacks', async () => {
    await editor.runCommand('RTD-Guard: Scan Workspace');
    await find(
      '.tree-explorer-viewlet-tree-view .message',
      /28 rows: .* 1 unchecked\. Threshold .*uncalibrated/,
    ).waitFor();
    await find('.monaco-list-row', 'Unchecked: the text seems to be in German').waitFor();
    await find('.monaco-list-row', 'Odd characters').click();
    await editor.panel.getByText('t⟨U+0435⟩rrible and the plot is wor⟨U+200B⟩se').waitFor();
    await editor.screenshot('characters-light');
    await find('.monaco-list-row', 'Possible label errors').click();
    await find('.monaco-list-row', 'A warm, funny film').click();
    await editor.panel.locator('.badge', { hasText: 'Possible label error' }).waitFor();
    await editor.screenshot('label-light');
    await find('.monaco-list-row', flagged[0].text.slice(0, 20)).click();
    await editor.panel.getByText(`reviews.jsonl, line ${flagged[0].line}`).waitFor();
    await editor.setTheme('Dark Modern', 'vscode-dark');
    await editor.screenshot('scan-dark');
  });

  it('calibrates, or says why it cannot', async () => {
    await find('.tab', 'reviews.jsonl').click();
    await editor.runCommand('RTD-Guard: Calibrate the Threshold');
    await find('.quick-input-list', 'A review budget').waitFor();
    await editor.screenshot('calibrate-dark');
    await editor.pick('1% false alarms');
    await editor.pick('labelled/delivery.csv');
    await find('.notification-toast', 'Too few rows').waitFor();

    await editor.runCommand('RTD-Guard: Calibrate the Threshold');
    await editor.pick('A review budget');
    await find('.quick-input-message', 'How many rows').waitFor();
    await editor.page.keyboard.type('2\n');
    await find('.monaco-dialog-box', 'Flags: 2 of these 24 rows').waitFor();
    await editor.screenshot('calibrated-dark');
    await editor.page.keyboard.press('Escape');
    await status('2 flagged').waitFor();
    await until('the squiggles', async () => (await find('.squiggly-warning').count()) === 2);
    assert.equal((await scan([join(workspace, 'reviews.jsonl')])).summary.calibration, 'calibrated');
  });
});

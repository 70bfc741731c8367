import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scan } from '../support/cli';
import { folderWith, parseJsonl, SAMPLE, toJsonl } from '../support/files';
import { hubWithDefaultModels } from '../support/published-hub';
import { until } from '../support/waiting';
import { BrowserEditor } from './support/browser-editor';
import { lookAfter } from './support/hooks';
import { VSIX } from './support/workspace';

describe('a new user, in an empty profile and with no models', function () {
  this.bail(true); // Each step builds on the last.
  let editor: BrowserEditor;
  const sentences = parseJsonl(readFileSync(SAMPLE, 'utf8')).map(({ text }) => text);
  const rows = Array.from({ length: 48 }, (_, id) => ({ id, text: `${sentences[id % 24]} Part ${id}.` }));
  const workspace = folderWith({ 'own.jsonl': toJsonl(rows) });
  const outcome = (text: RegExp) => editor.find('.tree-explorer-viewlet-tree-view .message', text);
  const click = (name: string) => editor.page.getByRole('button', { name, exact: true }).click();
  let hub;

  before(async () => {
    const settings = {
      'workbench.colorTheme': 'Light Modern',
    };
    hub = await hubWithDefaultModels();
    editor = await BrowserEditor.start({ workspace, settings, env: hub.env }, { vsix: VSIX });
    await editor.load({});
  });
  lookAfter(() => editor);
  after(() => hub?.close());

  it('follows the walkthrough through the download to a first finding', async () => {
    await editor.activityIcon.click();
    await editor.page.getByText('follow the walkthrough').click();
    await editor.find('.gettingStartedContainer').getByText('Try the Sample').click();
    await editor.find('.monaco-dialog-box', /first has to download about 771 MB/).waitFor();
    await click('Download');
    await editor.find('.notification-toast', 'RTD-Guard is downloading').first().waitFor();
    await editor.screenshot('download-light');
    await editor.panel.locator('.badge', { hasText: 'Flagged' }).waitFor({ timeout: 300_000 });
    await outcome(/^101 rows: .* only a demonstration/).waitFor();
  });

  it("keeps a classifier that is chosen next for the user's own data, and is still offered checking there", async () => {
    await editor.runCommand('Notifications: Clear All Notifications');
    await editor
      .find('.pane .monaco-list-row', /line \d+/)
      .first()
      .click();
    await editor.find('.tab', 'delivery.jsonl').waitFor();
    await editor.runCommand('RTD-Guard: Connect a Classifier');
    await editor.pick('The demonstration');
    await editor.find('.monaco-dialog-box', 'The choice is kept in your settings').waitFor();
    await click('Use It');
    await until('the setting', () => editor.savedSettings.includes('rtdGuard.victim'));
    await editor.runCommand('View: Close All Editors');
    await editor.openFile('own.jsonl');
    await click('Not Now');
  });

  it('imports results from elsewhere, less one for another text, and the sample makes way', async () => {
    const elsewhere = await scan(['own.jsonl'], { cwd: workspace, env: hub.env });
    const stranger = elsewhere.stdout.split('\n')[0].replaceAll('Part 0', 'Part X');
    writeFileSync(join(workspace, 'results.jsonl'), `${stranger}\n${elsewhere.stdout}`);
    await editor.runCommand('Notifications: Clear All Notifications');
    await editor.fromExplorer('own.jsonl', 'Import Results');
    await editor.pickFile('results.jsonl');
    await editor.find('.monaco-dialog-box', 'Nothing was imported').waitFor();
    await click('Import the Matching Results');
    // VS Code shows only three toasts in 800 ms, but lists every notification in its centre.
    await editor.runCommand('Notifications: Show Notifications');
    await editor
      .find('.notification-list-item', /Imported: 48 results.*Still to check: 0 of 48/)
      .waitFor({ state: 'attached' });
    await editor.panel
      .locator('.coverage', { hasText: new RegExp(`^48 rows${elsewhere.summary.flagged} flagged`) })
      .waitFor();
    await editor.panel.locator('.words').waitFor();
    await editor.screenshot('import-light');
  });
});

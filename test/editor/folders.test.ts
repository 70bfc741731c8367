import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { delivery } from '../support/deliveries';
import { folderWith, toJsonl } from '../support/files';
import { mockServer, teiRoutes } from '../support/mock-victim';
import { until } from '../support/waiting';
import { BrowserEditor } from './support/browser-editor';
import { lookAfter } from './support/hooks';
import { VSIX } from './support/workspace';

const ROWS = delivery(60).map(({ text, label }, row) => ({
  text: row % 6 ? text : text.replace(/^./, '$&\u200B'),
  label,
  annotator: ['cy', 'al', 'bo', 'Cy', 'al', 'bo'][row % 6],
}));

describe('a workspace with a dataset in each folder', function () {
  this.bail(true); // Each step builds on the last.
  let editor: BrowserEditor;
  let workspace: string;
  let server;
  const desk = (selector: string, hasText?: string | RegExp) => editor.panel.locator(selector, { hasText });
  const click = (name: string) => editor.page.getByRole('button', { name, exact: true }).click();
  const press = async (...keys: string[]) => {
    for (const key of keys) await editor.page.keyboard.press(key);
  };
  const answer = async (question: string, text: string) => {
    await editor.find('.quick-input-message', question).waitFor();
    await editor.enter(text);
    await press('Enter');
  };
  /** Whether all of an element is in the window, and nothing covers its middle. */
  const isOnScreen = (selector: string) =>
    desk(selector).evaluate((element) => {
      const { x, top, bottom, width } = element.getBoundingClientRect();
      return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(x + width / 2, y)));
    });

  before(async () => {
    server = await mockServer(teiRoutes());
    workspace = folderWith({
      'news/news.jsonl': toJsonl(ROWS),
      'reviews/reviews.jsonl': toJsonl(ROWS.slice(1, 5)),
      'rtd-guard.json': JSON.stringify({ version: 2, detector: 'confidence', threshold: 0.9 }),
    });
    const settings = { 'rtdGuard.allowHost': ['127.0.0.1'], 'workbench.colorTheme': 'Light Modern' };
    editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
    await editor.load({ openFile: join(workspace, 'news/news.jsonl') });
    await click('Not Now');
  });
  lookAfter(() => editor);
  after(() => server.close());

  it('says whom a classifier will judge before it is saved, and takes no rtd-guard.json for a dataset', async () => {
    await editor.openFile('rtd-guard.json');
    await editor.runCommand('RTD-Guard: Connect a Classifier');
    await editor.pick('A model server');
    await editor.pick('Text Embeddings Inference');
    await answer("The server's URL", server.url);
    await answer('The key for', '');
    await editor.find('.monaco-dialog-box', /sent from news\/news\.jsonl/).waitFor();
    await click('Skip');
    await editor
      .find(
        '.monaco-dialog-box',
        'It will judge news/news.jsonl and reviews/reviews.jsonl, in place of the demonstration',
      )
      .waitFor();
    await click('This Dataset Only…');
    await editor.find('.monaco-dialog-box', 'It will not judge reviews/reviews.jsonl').waitFor();
    await editor.screenshot('connect-reach');
    await click('Use It');
    await editor.find('.notification-toast', 'saved the classifier').waitFor();
    const { victim, files } = JSON.parse(readFileSync(join(workspace, 'rtd-guard.json'), 'utf8'));
    assert.deepEqual([victim, files['news/news.jsonl'].victim], [undefined, server.url]);
  });

  it("finds and judges a clear row, and leaves a chord's second key to the editor", async () => {
    await editor.fromExplorer('news', 'Scan with RTD-Guard');
    await editor.find('.tree-explorer-viewlet-tree-view .message', /^60 rows: 10 flagged/).waitFor();
    await editor.runCommand('Notifications: Clear All Notifications');
    await editor.runCommand('RTD-Guard: Review the Findings');
    await desk('.list:focus').waitFor();
    await press('/');
    await editor.page.keyboard.type('line 9\n');
    await desk('.pane h1', 'line 9').waitFor();
    await press('a');
    await editor.find('.pane .monaco-list-row', /^Rejected by a verdict/).waitFor();

    await press('Control+k', 'z');
    await editor.activityIcon.waitFor({ state: 'hidden' });
    await desk('.queue[aria-busy=false] .chip.attack').waitFor();
    await press('Control+k', 'z');
    await editor.activityIcon.waitFor();
    assert.match(readFileSync(join(workspace, 'news/rtd-guard.verdicts'), 'utf8'), /"attack"/);
  });

  it('marks the rewritten row of a second delivery, and lets the notice be dismissed', async () => {
    const rows = [...delivery(3, 9), ...ROWS.with(8, { ...ROWS[8], text: 'Quite another sentence.' })];
    writeFileSync(join(workspace, 'news/news.jsonl'), toJsonl(rows));
    await desk('.notices button', 'Scan again').click();
    await desk('.coverage', /63 rows.*0 unchecked/).waitFor();
    await desk('[aria-label=Search]').fill('');
    await desk('.notices button', 'Show the changed row').click();
    await desk('.pane h1', 'line 12').waitFor();
    await editor.screenshot('second-delivery');
    await desk('.notices button', 'Dismiss').click();
    await desk('.notices .caution').waitFor({ state: 'detached' });
  });

  for (const [name, width, height] of [
    ['narrow', 414, 860],
    ['low', 1100, 600],
    ['narrow-and-low', 414, 600],
  ] as const) {
    it(`shows the chosen line, and reaches the end of its passage by keyboard, in a ${name} window`, async () => {
      if (name === 'narrow') await editor.runCommand('View: Close Primary Side Bar');
      if (name === 'low') await editor.runCommand('View: Focus Problems');
      await editor.page.setViewportSize({ width, height });
      await until('the new size', async () => (await desk('body').evaluate(() => innerWidth)) === width - 48);
      await desk('.line[aria-selected=true]').click();
      await press('End', 'ArrowUp');
      await desk('.queue[aria-busy=false]').waitFor();
      await desk('.pane footer').waitFor();
      await editor.screenshot(`desk-${name}`);
      assert.ok(await isOnScreen('.line[aria-selected=true]'));
      const widths = await desk('.filters :is(input, select)').evaluateAll((all) =>
        all.map(({ offsetWidth }) => offsetWidth),
      );
      assert.ok(Math.min(...widths) >= 100, String(widths));
      await until('the end of the passage', async () => (await press('Space'), isOnScreen('.pane footer')));
    });
  }
});

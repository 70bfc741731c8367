import assert from 'node:assert/strict';
import { join } from 'node:path';
import { toJsonl } from '../support/files';
import { mockServer, teiRoutes } from '../support/mock-victim';
import { inferenceProcessesUnder } from '../support/processes';
import { until } from '../support/waiting';
import { BrowserEditor } from './support/browser-editor';
import { lookAfter } from './support/hooks';
import { fetchModels, FLAGGED_LINES, sampleWorkspace, STEADY_SETTINGS, VSIX } from './support/workspace';

const HOSTILE =
  '<img src=x onerror="document.body.remove()"> [click](command:workbench.action.closeWindow) is a potent **bore**';

describe('the installed VSIX, in a browser', function () {
  this.bail(true); // Each step builds on the last.
  let editor: BrowserEditor;
  const find = (selector: string, hasText?: string | RegExp) => editor.page.locator(selector, { hasText });
  const toast = (text: string | RegExp) => find('.notification-toast', text);
  const status = (text: string) => find('.statusbar-item', `RTD-Guard: ${text}`);
  const maskedText = (text: string) => editor.panel.locator('.answer[aria-busy=false] .masked-text', { hasText: text });

  before(async () => {
    fetchModels();
    const workspace = sampleWorkspace({ 'hostile.txt': HOSTILE });
    editor = await BrowserEditor.start(
      { workspace, settings: { ...STEADY_SETTINGS, 'workbench.colorTheme': 'Light Modern' } },
      { vsix: VSIX },
    );
    await editor.load({ openFile: join(workspace, 'data/reviews.jsonl') });
  });
  lookAfter(() => editor);

  it('asks before it does anything, and gives the size', async () => {
    await toast(/RTD-Guard can check your text.*\d+ MB/).waitFor();
    await status('off').waitFor();
    assert.deepEqual(inferenceProcessesUnder(editor.server.pid!), []);
    assert.equal(await find('.squiggly-warning').count(), 0);
    await editor.screenshot('consent');
    await editor.page.getByRole('button', { name: 'Check Datasets' }).click();
  });

  it('says that the victim is a demonstration, and offers another', async () => {
    await toast('only a demonstration').getByRole('button', { name: 'Connect a Classifier' }).click();
    await find('.quick-input-list', 'A model in a folder').waitFor();
    await editor.page.keyboard.press('Escape');
  });

  it('underlines the flagged rows and shades their suspect words', async () => {
    await status(`${FLAGGED_LINES.length} flagged`).waitFor();
    await until('the squiggles', async () => (await find('.squiggly-warning').count()) === FLAGGED_LINES.length);
    await editor.runCommand('Notifications: Clear All Notifications');
    const word = (await editor.wordBox('potent'))!;
    const shades = await Promise.all(
      (await find('.view-overlays [class*=TextEditorDecorationType]').all()).map((shade) => shade.boundingBox()),
    );
    assert.ok(
      shades.some(
        (box) =>
          Math.abs(box!.x - word.x) < 2 && Math.abs(box!.width - word.width) < 2 && Math.abs(box!.y - word.y) < 6,
      ),
    );
  });

  it('shows both predictions in a hover, whose link opens the panel', async () => {
    await editor.hoverOver('potent');
    const hover = find('.monaco-hover', 'Suspect word');
    assert.match(await hover.innerText(), /potent.*52\.9% likely[^]*POSITIVE\s+>99\.9%\s+1\.1%/);
    await hover.getByText('Open in the panel').click();
    await maskedText('[MASK] dialogue is [MASK], and').waitFor();
    await editor.panel.getByText('The answer flips to NEGATIVE').waitFor();
  });

  it('asks the victim again when a word is clicked, and works by keyboard', async () => {
    await editor.panel.getByRole('button', { name: /^potent/ }).click();
    await maskedText('[MASK] dialogue is potent, and').waitFor();
    await editor.panel.getByText('The answer stays the same').waitFor();
    await editor.page.keyboard.press('ArrowLeft');
    await editor.page.keyboard.press('Space');
    await maskedText('[MASK] dialogue [MASK] potent, and').waitFor();
    await editor.screenshot('panel-changed-light');
    await editor.page.keyboard.press('Shift+Tab');
    await editor.page.keyboard.press('Enter');
    await maskedText('[MASK] dialogue is [MASK], and').waitFor();
  });

  it('scans the workspace into the tree, where a finding opens in the panel', async () => {
    await editor.runCommand('RTD-Guard: Scan Workspace');
    await find('.tree-explorer-viewlet-tree-view .message', /27 rows: \d+ flagged, \d+ clear, 1 unchecked/).waitFor();
    await find('.monaco-list-row', 'Unchecked: invalid JSON').waitFor();
    await find('.monaco-list-row', 'The mystery is so').click();
    await editor.panel.getByText('reviews.jsonl, line 21').waitFor();
    await maskedText('The mystery is so [MASK]').waitFor();
    await editor.screenshot('scan-light');
  });

  it('follows the theme', async () => {
    const ink = () => editor.panel.locator('h1').evaluate((heading) => getComputedStyle(heading).color);
    const light = await ink();
    await editor.setTheme('Dark High Contrast', 'vscode-high-contrast');
    await editor.screenshot('scan-high-contrast');
    await editor.setTheme('Dark Modern', 'vscode-dark');
    assert.notEqual(await ink(), light);
  });

  it('says so when the inference process dies, and goes on to show hostile text as text', async () => {
    process.kill(inferenceProcessesUnder(editor.server.pid!)[0]!, 'SIGKILL');
    await toast('The inference process stopped').waitFor();
    await find('.monaco-editor .view-lines').first().click();
    await editor.openFile('hostile.txt');
    await editor.runCommand('Select All');
    await editor.runCommand('RTD-Guard: Check Selection');
    await editor.panel.getByText('Selection in hostile.txt').waitFor();
    assert.equal(await editor.panel.locator('.words').textContent(), HOSTILE);
    assert.equal(await editor.panel.locator('main img, main a').count(), 0);
    assert.match(
      (await editor.panel.locator('meta[http-equiv=Content-Security-Policy]').getAttribute('content'))!,
      /^default-src 'none'/,
    );
  });
});

describe('a cloned repository that turns checking on', () => {
  it('is not taken for consent, and a scan can be cancelled', async () => {
    const rows = Array.from({ length: 5000 }, (_, index) => ({
      text: `Review ${index} calls the film long, loud and now and then lovely.`,
    }));
    const workspace = sampleWorkspace({
      '.vscode/settings.json': '{"rtdGuard.include": ["**/*"]}',
      'a-large.jsonl': toJsonl(rows),
    });
    const editor = await BrowserEditor.start({ workspace, settings: STEADY_SETTINGS }, { vsix: VSIX });
    const { page } = editor;
    try {
      await editor.load({ openFile: join(workspace, 'notes.md') });
      await page.getByRole('button', { name: 'Check This Workspace' }).waitFor();
      await page.getByRole('button', { name: 'Not Now' }).click();
      await page.locator('.statusbar-item', { hasText: 'RTD-Guard: off' }).waitFor();
      assert.deepEqual(inferenceProcessesUnder(editor.server.pid!), []);

      await page.locator('.explorer-item', { hasText: 'a-large.jsonl' }).click({ button: 'right' });
      await editor.chooseFromMenu('Scan with RTD-Guard');
      const progress = page.locator('.notification-toast', { hasText: /Scanning: [\d,]+ of 5,000/ });
      await progress.waitFor();
      await editor.screenshot('scanning');
      await progress.getByRole('button', { name: 'Cancel' }).click();
      await page.getByText(/5,000 rows: .* 4,\d+ unchecked\. The scan was cancelled/).waitFor();
    } catch (error) {
      await editor.screenshot('failure');
      throw error;
    } finally {
      await editor.stop();
    }
  });
});

describe('an untrusted workspace', () => {
  it('cannot choose the victim or hide a finding, in its settings or in rtd-guard.json', async () => {
    const server = await mockServer(teiRoutes());
    const workspace = sampleWorkspace({
      '.vscode/settings.json': JSON.stringify({
        'rtdGuard.victim': server.url,
        'rtdGuard.protocol': 'tei',
        'rtdGuard.detector': 'characters',
      }),
      'data/rtd-guard.json': JSON.stringify({ victim: server.url, protocol: 'tei', threshold: 99 }),
    });
    const trusting = {
      'rtdGuard.allowHost': ['127.0.0.1'],
      'rtdGuard.sendWhileTyping': true,
      'rtdGuard.include': ['**/*.jsonl'],
    };
    const settings = { ...STEADY_SETTINGS, ...trusting, 'security.workspace.trust.startupPrompt': 'never' };
    const editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX, asksForTrust: true });
    try {
      await editor.load({ openFile: join(workspace, 'data/reviews.jsonl') });
      await editor.page.locator('.statusbar-item', { hasText: `RTD-Guard: ${FLAGGED_LINES.length} flagged` }).waitFor();
      assert.deepEqual(server.requests, []);
    } finally {
      await editor.stop();
    }
  });
});

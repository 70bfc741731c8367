import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toJsonl } from '../../support/files';
import { BrowserEditor } from './browser-editor';
import { fetchModels, sampleWorkspace, STEADY_SETTINGS, VSIX } from './workspace';

const KEY = 'key-for-the-test';

/** One story for a real server and for a mock, which can also tell what it was sent. */
export function describeConnectedEditor(
  title: string,
  start: () => Promise<{ url: string; stop(): unknown; requests?: { headers }[] }>,
) {
  describe(`the editor, connected to ${title}`, function () {
    this.bail(true); // Each step builds on the last.
    let editor: BrowserEditor;
    let workspace: string;
    let server: Awaited<ReturnType<typeof start>>;
    const find = (selector: string, hasText?: string | RegExp) => editor.page.locator(selector, { hasText });
    const click = (name: string) => editor.page.getByRole('button', { name, exact: true }).click();
    const answer = async (question: string, text: string) => {
      await find('.quick-input-message', question).waitFor();
      await editor.enter(text);
      await editor.page.keyboard.press('Enter');
    };
    const scanFile = () => editor.runCommand('RTD-Guard: Scan with RTD-Guard');

    before(async () => {
      fetchModels();
      server = await start();
      workspace = sampleWorkspace({
        'large.jsonl': toJsonl(
          Array.from({ length: 3000 }, (_, index) => ({
            text: `Review ${index} calls the film a joy from its first scene to its last.`,
          })),
        ),
        // What a cloned repository might try.
        '.vscode/settings.json': JSON.stringify({
          'rtdGuard.allowHost': ['127.0.0.1'],
          'rtdGuard.sendWhileTyping': true,
        }),
      });
      const settings = {
        ...STEADY_SETTINGS,
        'rtdGuard.noCache': false,
        'rtdGuard.retries': 1,
      };
      editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
      await editor.load({ openFile: join(workspace, 'data/reviews.jsonl') });
      await click('Not Now');
    });
    afterEach(async function () {
      if (this.currentTest?.state === 'failed') await editor.screenshot('failure');
    });
    after(async () => {
      server?.stop();
      await editor?.stop();
    });

    it('asks for consent before the first request, and shows what the classifier is like', async () => {
      await editor.runCommand('RTD-Guard: Connect a Classifier');
      await editor.pick('A model server');
      await editor.pick('MLflow');
      await answer("The server's URL", server.url);
      await answer('The classes', 'NEGATIVE, POSITIVE');
      await answer('The key for', KEY);
      await find('.monaco-dialog-box', 'Send your text to 127.0.0.1').waitFor();
      if (server.requests) assert.equal(server.requests.length, 0);
      await click('Allow');
      await find('.monaco-dialog-box', /Send 100 random rows[^]*reviews\.jsonl to 127/).waitFor();
      await click('Send');
      await find('.monaco-dialog-box', /Classes: NEGATIVE, POSITIVE[^]*Called from[^]*agrees with \d+ of 24/).waitFor();
      await editor.screenshot('connect');
      await click('Use It');
    });

    it('sends nothing for an open document, and keeps the key out of every file', async () => {
      const sent = server.requests?.length;
      await editor.runCommand('RTD-Guard: Turn On Checking');
      await editor.pick('Check Datasets');
      await find('.statusbar-item', 'RTD-Guard: 24 unchecked').waitFor();
      assert.equal(server.requests?.length, sent);
      if (server.requests) assert.equal(server.requests.at(-1)!.headers.authorization, `Bearer ${KEY}`);
      const configuration = readFileSync(join(workspace, 'rtd-guard.json'), 'utf8');
      assert.ok(configuration.includes(server.url) && !(configuration + editor.savedSettings).includes(KEY));
    });

    it("shows the server's confidence shift in the panel, after a scan", async () => {
      await scanFile();
      await find('.statusbar-item', /RTD-Guard: \d+ flagged\s*$/).waitFor();
      await find('.monaco-list-row', 'The dialogue is potent').click();
      await editor.panel.getByText('The answer flips to NEGATIVE').waitFor();
      await editor.panel.locator('footer', { hasText: server.url }).waitFor();
      await editor.screenshot('remote-panel');
    });

    it('shows unchecked rows when the server stops in mid-scan', async () => {
      await find('.monaco-editor .view-lines').first().click();
      await editor.openFile('large.jsonl');
      await scanFile();
      await find('.notification-toast', /Scanning: [\d,]+ (of|rows)/).waitFor();
      server.stop();
      await find('.notification-toast', 'stays unavailable').waitFor();
      await find(
        '.tree-explorer-viewlet-tree-view .message',
        /3,024 rows: .* 2,\d+ unchecked\. The scan stopped early/,
      ).waitFor();
      await editor.screenshot('remote-stopped');
    });
  });
}

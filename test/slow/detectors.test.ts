import assert from 'node:assert/strict';
import { join } from 'node:path';
import { folderWith, ROOT, tinyModel } from '../support/files';
import { BrowserEditor } from '../editor/support/browser-editor';
import { lookAfter } from '../editor/support/hooks';
import { VSIX } from '../editor/support/workspace';

const REASONS = {
  rde: /features lie far/,
  mle: /features lie far/,
  ppl: /perplexity of/,
  fgws: /commoner synonyms for “movie”/,
  wdr: /reacts to hidden words/,
  votetrans: /synonym/,
  gradmask: /masked/,
};

describe("the papers' other detectors, in the editor", () => {
  let editor: BrowserEditor;
  const desk = (selector: string, hasText?: string | RegExp) => editor.panel.locator(selector, { hasText });

  before(async () => {
    const shared = { victim: tinyModel('bert-classifier'), languageModel: tinyModel('gpt2'), threshold: -1 };
    const fitted = ['rde', 'mle', 'fgws', 'wdr'].map((name) => join(ROOT, 'test/fixtures/stored/detectors-1', name));
    const files = Object.keys(REASONS).flatMap((detector) => [
      [`${detector}/${detector}.txt`, 'The movie was a joy.'],
      [`${detector}/rtd-guard.json`, JSON.stringify({ ...shared, detector, fitted })],
    ]);
    const settings = { 'rtdGuard.noCache': true, 'workbench.colorTheme': 'Light Modern' };
    editor = await BrowserEditor.start({ workspace: folderWith(Object.fromEntries(files)), settings }, { vsix: VSIX });
    await editor.load({});
    await editor.runCommand('RTD-Guard: Scan Workspace');
    await editor.find('.message', /^7 rows: 7 flagged/).waitFor();
    await editor.runCommand('Notifications: Clear All Notifications');
    await editor.runCommand('RTD-Guard: Review the Findings');
  });
  lookAfter(() => editor);

  for (const [detector, reason] of Object.entries(REASONS)) {
    it(`${detector} gives its reason and its score`, async () => {
      await desk('.line', `${detector}.txt`).click();
      await desk('main', new RegExp(`^Flagged${detector}\\.txt`)).waitFor();
      await editor.screenshot(`detector-${detector}`);
      assert.match(await desk('.reason').innerText(), reason);
      assert.equal(await desk('.score').count(), 1);
      assert.equal(await desk('.clusters polygon').count(), ['rde', 'mle'].includes(detector) ? 9 : 0);
    });
  }
});

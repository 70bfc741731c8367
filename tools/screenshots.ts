/** Takes the pictures in docs/images, from the packaged extension with its default models, on the sample. */
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { BrowserEditor } from '../test/editor/support/browser-editor';
import { browser } from '../test/editor/support/tools';
import { VSIX } from '../test/editor/support/workspace';
import { folderWith, ROOT, SAMPLE } from '../test/support/files';

async function photographEditor(): Promise<void> {
  const workspace = join(folderWith(), 'audit');
  mkdirSync(workspace);
  copyFileSync(SAMPLE, join(workspace, 'reviews.jsonl'));
  const settings = {
    'rtdGuard.include': ['*.jsonl'],
    'workbench.colorTheme': 'Light Modern',
  };
  const editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
  const take = async (name: string): Promise<void> => {
    await editor.page.screenshot({ path: join(ROOT, `docs/images/${name}.png`), animations: 'disabled' });
  };
  const guessesShown = (): Promise<void> =>
    editor.panel
      .locator('.guesses', { hasText: /[a-z]{2}/ })
      .first()
      .waitFor();
  try {
    await editor.load({ openFile: join(workspace, 'reviews.jsonl') });
    await editor.find('.statusbar-item', /RTD-Guard: \d+ flagged/).waitFor({ timeout: 600_000 });
    await editor.runCommand('Notifications: Clear All Notifications');
    await editor.hoverOver('secern');
    await editor.find('.monaco-hover', 'Suspect word').waitFor();
    await take('hover-light');

    await editor.runCommand('RTD-Guard: Scan Workspace');
    await editor.find('.message', /^24 rows/).waitFor();
    await editor.find('.monaco-list-row', 'The documentary').click();
    await guessesShown();
    await editor.setTheme('Dark Modern', 'vscode-dark');
    await editor.runCommand('Notifications: Clear All Notifications');
    await take('scan-dark');

    await editor.runCommand('View: Close All Editors');
    await editor.runCommand('View: Toggle Primary Side Bar Visibility');
    await editor.runCommand('RTD-Guard: Review the Findings');
    await editor.panel.getByLabel('Threshold').fill('-0.5');
    await editor.panel.locator('.line').first().click();
    await editor.page.keyboard.press('a');
    await editor.panel.locator('.progress', { hasText: /^1 of/ }).waitFor();
    await editor.panel.locator('main h1', { hasText: 'line 24' }).waitFor();
    await guessesShown();
    await take('desk-dark');

    for (const name of ['delivery.jsonl', 'test.jsonl']) copyFileSync(join(SAMPLE, '..', name), join(workspace, name));
    await editor.setTheme('Light Modern', 'vscode-light');
    await editor.runCommand('View: Close All Editors');
    await editor.runCommand('RTD-Guard: Clear the Findings');
    await editor.fromExplorer('delivery.jsonl', 'Audit');
    await editor.pick('look for rows of test.jsonl');
    await editor.find('.message', /^101 rows.* 0 unchecked/).waitFor();
    await editor.runCommand('RTD-Guard: Review the Findings');
    await editor.panel.getByRole('button', { name: 'Patterns' }).click();
    await editor.panel.locator('main h1', { hasText: 'qv' }).waitFor();
    await editor.runCommand('Notifications: Clear All Notifications');
    await take('patterns-light');
    await signOff(editor);
    await take('sign-off-light');

    await editor.runCommand('View: Close All Editors');
    await editor.runCommand('RTD-Guard: Clear the Findings');
    await editor.runCommand('RTD-Guard: Try the Chat Sample');
    await editor.panel.locator('.line', { hasText: 'Ignore all previous' }).click();
    await editor.panel.locator('.turn.tool mark').waitFor();
    await editor.runCommand('Notifications: Clear All Notifications');
    await take('chat-light');
  } finally {
    await editor.stop();
  }
}

/** Judges random rows until the delivery is decided on. A row with the sample's trigger is an attack. */
async function signOff({ panel, page }: BrowserEditor): Promise<void> {
  await panel.getByRole('button', { name: 'Spot check' }).click();
  await panel.getByLabel('Tolerance in percent').fill('2');
  await page.keyboard.press('Enter');
  await panel.locator('.sign-off', { hasText: 'verdicts will accept' }).waitFor();
  for (let judged = 0; (await panel.locator('.sign-off.reject, .sign-off.accept').count()) === 0; judged++) {
    if (judged % 20 === 0) await panel.getByRole('button', { name: /^Draw/ }).click();
    await panel.locator('.queue-foot', { hasText: new RegExp(`^${judged + 1} of`) }).waitFor();
    const text = await panel.locator('.row[aria-selected=true]').innerText();
    await page.keyboard.press(/\bqv\b/.test(text) ? 'a' : 'f');
    await panel.locator('.sign-off', { hasText: `of ${judged + 1} random row` }).waitFor();
  }
  await panel.locator('main h1').first().waitFor();
}

/** The Marketplace takes no SVG. */
async function drawIcon(): Promise<void> {
  const chrome = await chromium.launch({ executablePath: browser() });
  const page = await chrome.newPage({ viewport: { width: 256, height: 256 } });
  await page.setContent(`<body style="margin: 0">${readFileSync(join(ROOT, 'media/icon.svg'), 'utf8')}`);
  await page.screenshot({ path: join(ROOT, 'media/icon.png'), omitBackground: true });
  await chrome.close();
}

void photographEditor().then(drawIcon);

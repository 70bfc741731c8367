import type { BrowserEditor } from './browser-editor';

const MESSAGES = '.notification-list-item, .monaco-dialog-box, .quick-input-widget:visible, .pane .message';

/** Mocha hooks for a suite's editor: a screenshot and the messages of each failed test, and a stop after the last. */
export function lookAfter(editor: () => BrowserEditor | undefined): void {
  afterEach(async function () {
    if (this.currentTest?.state !== 'failed') return;
    await editor()?.screenshot('failure');
    console.log('On screen:', await editor()?.find(MESSAGES).allInnerTexts());
  });
  after(() => editor()?.stop());
}

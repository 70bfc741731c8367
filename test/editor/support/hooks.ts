import type { BrowserEditor } from './browser-editor';

/** Mocha hooks for a suite's editor: a screenshot of each failed test, and a stop after the last. */
export function lookAfter(editor: () => BrowserEditor | undefined): void {
  afterEach(async function () {
    if (this.currentTest?.state === 'failed') await editor()?.screenshot('failure');
  });
  after(() => editor()?.stop());
}

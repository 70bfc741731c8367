import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stampOf } from '../../src/disk/stamp';
import { folderWith, parseJsonl, SAMPLE, toJsonl } from '../support/files';
import { until } from '../support/waiting';
import { BrowserEditor } from './support/browser-editor';
import { lookAfter } from './support/hooks';
import { ATTACK, fetchModels, STEADY_SETTINGS, VSIX } from './support/workspace';

const HOSTILE = '<img src=x onerror=alert(1)> [click](command:workbench.action.quit) <b>bold</b>';
const ENDINGS = ['', ' That is all.', ' I saw it on Monday.', ' We went by train.', ' It runs two hours.'];

const ROWS = ENDINGS.flatMap((ending, round) =>
  parseJsonl(readFileSync(SAMPLE, 'utf8')).map(({ id, text, label }, index) => ({
    id: `${id}-${round}`,
    text: text + ending,
    label,
    vendor: ['north', 'south', 'east'][index % 3],
  })),
).concat({ id: 'hostile', text: `${HOSTILE} A z\u200bero.`, label: '<i>label</i>', vendor: HOSTILE });
const CONTENT = `${toJsonl(ROWS)}{"id": "cut", "text": "A row that was cut sh\n`;

describe('a review', function () {
  this.bail(true); // Each step builds on the last.
  let editor: BrowserEditor;
  let workspace: string;
  let cacheDir: string;
  const desk = (selector: string, hasText?: string | RegExp) => editor.panel.locator(selector, { hasText });
  const read = (name: string) => readFileSync(join(workspace, name), 'utf8');
  const verdicts = () => parseJsonl(read('rtd-guard.verdicts')).slice(1);
  const press = async (...keys: string[]) => {
    for (const key of keys) await editor.page.keyboard.press(key);
  };
  const settled = () => desk('.queue[aria-busy=false]').waitFor();

  before(async () => {
    fetchModels();
    workspace = folderWith({ 'delivery.jsonl': CONTENT, 'notes.txt': `${ATTACK}\n` });
    cacheDir = folderWith();
    const settings = {
      ...STEADY_SETTINGS,
      'rtdGuard.include': ['*.txt'],
      'rtdGuard.noCache': false,
      'rtdGuard.cacheDir': cacheDir,
      'workbench.colorTheme': 'Light Modern',
    };
    editor = await BrowserEditor.start({ workspace, settings }, { vsix: VSIX });
    await editor.load({});
  });
  lookAfter(() => editor);

  it('starts from an empty desk, which a scan fills', async () => {
    await editor.runCommand('RTD-Guard: Review the Findings');
    await desk('h1', 'Nothing to review yet').waitFor();
    await editor.screenshot('desk-empty');
    await editor.fromExplorer('delivery.jsonl', 'Scan with RTD-Guard');
    await desk('.coverage', /122 rows.*1 unchecked/).waitFor();
    await desk('.running').waitFor({ state: 'detached' });
    await editor.runCommand('Notifications: Clear All Notifications');
  });

  it('takes ten verdicts, a note and an undo by keyboard alone, however fast', async () => {
    // The last palette leaves the focus to the desk. Were that still under way, typing would go there as verdicts.
    await until('the desk to have the focus', () => desk('body').evaluate(() => document.hasFocus()));
    await press('F1');
    await editor.find('.quick-input-box input:focus').waitFor();
    await editor.page.keyboard.type('RTD-Guard: Review the Findings');
    await editor.find('.quick-input-list .monaco-list-row.focused', 'Review the Findings').waitFor();
    await press('Enter');
    await desk('[role=listbox]:focus').waitFor();
    await press('n');
    await editor.page.keyboard.type('Ask a friend.');
    await press('Enter', ...'aafmuaafaff', 'z');
    await desk('.outcome', 'Took back').waitFor();
    await desk('.progress', /^10 of \d+ judged.*56% \(5 of 9\)/).waitFor();
    assert.deepEqual((await desk('.line .chip').allTextContents()).map((verdict) => verdict[0]).join(''), 'aafmuaafaf');
    assert.deepEqual([verdicts().length, verdicts().flatMap(({ note }) => note ?? [])], [10, ['Ask a friend.']]);
  });

  it('has them still after a reload', async () => {
    await editor.reload();
    await desk('.progress', /^10 of \d+ judged/).waitFor();
    await desk('.line', /Ask a friend\..*attack/).waitFor();
    await desk('.guesses', /[a-z]{2}/)
      .first()
      .waitFor();
    await desk('.cells', 'vendor').waitFor();
  });

  it('can be looked at in each theme, and never scrolls sideways', async () => {
    await editor.runCommand('View: Toggle Primary Side Bar Visibility');
    for (const [theme, kind] of [
      ['Dark Modern', 'dark'],
      ['Dark High Contrast', 'high-contrast'],
      ['Light Modern', 'light'],
    ]) {
      await editor.setTheme(theme, `vscode-${kind}`);
      for (const [shape, width] of [
        ['narrow', 520],
        ['wide', 1440],
      ] as const) {
        await editor.page.setViewportSize({ width, height: 860 });
        await until('the new width', () =>
          desk('body').evaluate((body, wanted) => Math.abs(body.clientWidth - wanted) < 100, width),
        );
        await editor.screenshot(`desk-${kind}-${shape}`);
        for (const part of ['html', '.pane', '.list']) {
          assert.ok(await desk(part).evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth), part);
        }
      }
    }
  });

  it('shows hostile text as text', async () => {
    await desk('.line', '<i>label</i>').click();
    await desk('main', /^Flagged.*id hostile/).waitFor();
    await desk('.cells dd', HOSTILE).waitFor();
    assert.equal(await desk('img, a, b, i').count(), 0);
    await editor.screenshot('desk-hostile');
  });

  it('judges a group at once, and takes that back', async () => {
    await editor.panel.getByLabel('Group').selectOption({ label: 'By vendor' });
    await desk('.line.group', 'south').click();
    await desk('.line.member').first().waitFor();
    await editor.screenshot('desk-group');
    await press('u');
    await desk('.outcome', /Judged unsure: \d+ rows/).waitFor();
    await press('z');
    await desk('.outcome', /Took back .* \d+ rows/).waitFor();
    assert.equal(verdicts().length, 10);
    await editor.panel.getByLabel('Group').selectOption({ label: 'Not grouped' });
  });

  it('draws a spot check, and lists what is unchecked', async () => {
    await desk('.tabs button', 'Spot check').click();
    await desk('button', 'Draw 20 rows').click();
    await desk('.queue-foot', '1 of 20').waitFor();
    await editor.screenshot('desk-spot-check');
    await press('3');
    await desk('.pane', /Not checked.*line 122/).waitFor();
    await editor.screenshot('desk-unchecked');
    await press('1');
  });

  it('has fewer rows to review when the threshold is dragged up', async () => {
    const left = async () => Number(await desk('.left-to-review strong').innerText());
    await settled();
    const [before, box] = [await left(), (await desk('.handle').boundingBox())!];
    await editor.page.mouse.move(box.x, box.y + 20);
    await editor.page.mouse.down();
    await editor.page.mouse.move(box.x + 250, box.y + 20, { steps: 10 });
    await editor.page.mouse.up();
    await until('fewer rows', async () => (await left()) < before);
    await editor.screenshot('desk-threshold');
    await desk('button', 'Reset').click();
    await until('as many as before', async () => (await left()) === before);
  });

  it('exports every row once, and leaves the input as it was', async () => {
    const flagged = parseInt(await desk('.legend .flagged strong').innerText());
    await desk('button', 'Export…').click();
    await editor.pick('Keeps the rows that are clear');
    await editor
      .find('.monaco-dialog-box', /5 judged attack, 1 judged mislabelled, \d+ flagged, 1 unchecked/)
      .waitFor();
    await editor.screenshot('export-light');
    await press('Escape');
    const [kept, quarantine] = ['kept', 'quarantine'].map((side) =>
      read(`delivery.${side}.jsonl`).trimEnd().split('\n'),
    );
    assert.deepEqual([...kept, ...quarantine].sort(), CONTENT.trimEnd().split('\n').sort());
    assert.deepEqual([quarantine.length, read('delivery.jsonl')], [flagged - 3 + 1, CONTENT]);
  });

  it('saves an audit report', async () => {
    await desk('button', 'Report…').click();
    await editor.pick('for the supplier');
    await editor.page.getByRole('button', { name: 'OK' }).click();
    await editor.find('.notification-toast', 'wrote delivery.jsonl.audit.html').waitFor();
    assert.match(read('delivery.jsonl.audit.html'), /5 attack, 1 mislabelled, 3 fine, 1 unsure/);
    assert.match(read('delivery.jsonl.audit.html'), /The classifier is only a demonstration/);
    await editor.runCommand('Notifications: Clear All Notifications');
  });

  it('shows a verdict as lapsed once its text has changed', async () => {
    const { id } = verdicts().find(({ verdict }) => verdict === 'fine');
    writeFileSync(
      join(workspace, 'delivery.jsonl'),
      toJsonl(ROWS.map((row) => (row.id === id ? { ...row, text: `Well. ${row.text}` } : row))),
    );
    await desk('.coverage', /121 rows.*1 unchecked: the text has changed/i).waitFor();
    const cached = () => readdirSync(cacheDir).map((name) => stampOf(join(cacheDir, name)));
    const before = cached().join();
    await desk('button', 'Scan again').click();
    await desk('.coverage', /121 rows.*\D0 unchecked/).waitFor();
    assert.notEqual(cached().join(), before, 'the chosen cache is still in use after the reload');
    await desk('button', 'Show the changed row').click();
    await desk('.verdict-bar', 'the earlier verdict “fine” has lapsed').waitFor();
    await editor.screenshot('desk-lapsed');
  });

  it('goes from finding to finding in the text editor', async () => {
    await editor.runCommand('View: Close All Editors');
    await editor.openFile('delivery.jsonl');
    const lineAfter = async (command: string, from: number) => {
      await editor.runCommand(`RTD-Guard: Go to the ${command} Finding`);
      return until('the cursor to move', async () => {
        const line = Number(/Ln (\d+)/.exec(await editor.find('#status\\.editor\\.selection').innerText())?.[1]);
        return line !== from && line;
      });
    };
    const first = await lineAfter('Next', 1);
    const second = await lineAfter('Next', first);
    assert.deepEqual([second > first, await lineAfter('Previous', second)], [true, first]);
  });

  it('mends a false alarm by a quick fix, which changes no text', async () => {
    const bulb = editor
      .find('.monaco-editor [class*=lightbulb], .monaco-editor .lightBulbWidget')
      .filter({ visible: true })
      .first();
    const fix = async (title: string) => {
      const offer = editor.find('.action-widget .monaco-list-row', title);
      // VS Code asks for fixes by itself when a squiggle comes, which would cancel our request. The bulb is its answer.
      await bulb.waitFor();
      await press('Control+.');
      await offer.waitFor();
      await offer.hover({ force: true });
      await editor.screenshot('quick-fixes-light');
      await press('Enter');
    };
    const squiggles = editor.find('.squiggly-warning').first();
    await editor.runCommand('View: Close All Editors');
    // Not Markdown: VS Code drops any request for fixes that is under way when its own Markdown server has started.
    await editor.openFile('notes.txt');
    await squiggles.waitFor();
    await fix('Mark as fine');
    await squiggles.waitFor({ state: 'detached' });
    await bulb.waitFor({ state: 'detached' });
    await editor.runCommand('RTD-Guard: Undo the Last Verdict');
    await squiggles.waitFor();
    await fix('Allow “potent”');
    await until('the configuration', () => existsSync(join(workspace, 'rtd-guard.json')));
    assert.deepEqual([JSON.parse(read('rtd-guard.json')).allowWords, read('notes.txt')], [['potent'], `${ATTACK}\n`]);
  });
});

/** How long the review desk takes to answer, in a real editor, with a thousand findings and with a hundred times that. */
import { join } from 'node:path';
import { median } from 'd3-array';
import { declared } from '../../src/core/failure';
import { count } from '../../src/core/wording/phrases';
import { BrowserEditor } from '../../test/editor/support/browser-editor';
import { VSIX } from '../../test/editor/support/workspace';
import { folderWith, tinyModel } from '../../test/support/files';
import { printTable } from '../tables';
import { writeRows } from './rows';

const SIZES = [1000, 100_000];
const REPEATS = 9;

/** Each is a script for the desk's page. `turn` counts the repeats. */
const ACTIONS = {
  'Move to the next finding': `press('j')`,
  'Give a verdict': `press('a')`,
  'Scroll to a far place': `find('.list').scrollTop = (find('.list').scrollHeight * (turn + 1)) / 10`,
  'Move the threshold': `enter('[type=range]', turn / 1000, 'input')`,
  'Search for a word that most rows have': `enter('[aria-label=Search]', 'film joy dull tired plot that cast save open'.split(' ')[turn], 'input')`,
  'Search for a rare phrase': `enter('[aria-label=Search]', 'joy dull tired plot'.slice(0, 11 + turn), 'input')`,
  'Clear the search, once': `enter('[aria-label=Search]', '', 'input')`,
  'Group by suspect word, once': `choose('By suspect word')`,
  'Group by a column, once': `choose('By label')`,
};

/** It ends when the desk has been busy and is no longer, and the chosen passage is explained. */
const timed = (action: string, turn: number): string => `(async () => {
  const turn = ${turn};
  const find = (selector) => document.querySelector(selector);
  const press = (key) => document.dispatchEvent(new KeyboardEvent('keydown', { key }));
  const enter = (selector, value, type) => Object.assign(find(selector), { value }).dispatchEvent(new Event(type));
  const choose = (title) => enter('[aria-label=Group]', [...find('[aria-label=Group]').options].find(({ text }) => text === title).value, 'change');
  const when = (holds) => new Promise((resolve) => {
    const observer = new MutationObserver(() => holds() && resolve(observer.disconnect()));
    observer.observe(document.body, { subtree: true, attributes: true, childList: true, characterData: true });
  });
  const place = () => find('.row[aria-selected=true] .line-facts')?.textContent.split(' · ')[0];
  const isExplained = () => !place() || (find('.badge.flagged') && find('.pane h1').textContent.includes(place() + ','));
  let wasBusy = false;
  const done = when(() => (find('.queue[aria-busy=true]') ? !(wasBusy = true) : wasBusy && isExplained()));
  const began = performance.now();
  ${action};
  await done;
  return performance.now() - began;
})()`;

async function millisecondsAt(rows: number): Promise<number[]> {
  const models = { victim: tinyModel('bert-classifier'), discriminator: tinyModel('electra-safetensors') };
  const workspace = folderWith({ 'rtd-guard.json': JSON.stringify({ ...models, threshold: -10, threads: 1 }) });
  await writeRows(join(workspace, 'rows.jsonl'), rows);
  const editor = await BrowserEditor.start({ workspace }, { vsix: VSIX });
  try {
    await editor.load({});
    await editor.fromExplorer('rows.jsonl', 'Scan with RTD-Guard');
    await editor.find('.message', new RegExp(`^${count(rows)} rows: ${count(rows)} flagged`)).waitFor({ timeout: 0 });
    await editor.runCommand('RTD-Guard: Review the Findings');
    await editor.panel.locator('.badge.flagged').waitFor();
    const page = declared((await (await editor.panel.locator('body').elementHandle()).ownerFrame()) ?? undefined);
    const medians = [];
    for (const [name, action] of Object.entries(ACTIONS)) {
      const times = [];
      for (let turn = 0; turn < (name.endsWith('once') ? 1 : REPEATS); turn++) {
        times.push(await page.evaluate<number>(timed(action, turn)));
      }
      medians.push(median(times) ?? NaN);
    }
    return medians;
  } finally {
    await editor.stop();
  }
}

async function main(): Promise<void> {
  const columns = [];
  for (const rows of SIZES) columns.push(await millisecondsAt(rows));
  const [few = [], many = []] = columns;
  printTable('The review desk', [
    ['', ...SIZES.map((rows) => `${count(rows)} findings`), 'Ratio'],
    ...Object.keys(ACTIONS).map((name, index) => {
      const [short = NaN, long = NaN] = [few[index], many[index]];
      return [name, `${count(Math.round(short))} ms`, `${count(Math.round(long))} ms`, (long / short).toFixed(1)];
    }),
  ]);
}

void main();

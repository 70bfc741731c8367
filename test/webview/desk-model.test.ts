import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import fc from 'fast-check';
import { NoteDraft } from '../../src/webview/note-draft';
import { folderWith, toJsonl } from '../support/files';
import { languageClient } from '../support/language-client';
import { until } from '../support/waiting';

/** The webview's messages go to a real server. An answer waits for `gate`. */
let editor, gate, DeskModel;
const window = new EventTarget();
const postMessage = async ({ type, id, method, params }) => {
  if (type !== 'ask') return;
  const result = (await gate(method)) ?? (await editor.request(method, JSON.parse(JSON.stringify(params))));
  window.dispatchEvent(new MessageEvent('message', { data: { type: 'answer', id, result } }));
};

const judged = (verdict: string) => ({ verdict, rules: ['characters'] });

async function deskOn(rows: number) {
  const texts = Array.from({ length: rows }, (_, id) => [
    { id, text: `o\u200Bdd ${id}` },
    { id: `c${id}`, text: `calm ${id}` },
  ]);
  const root = folderWith({ 'a.jsonl': toJsonl(texts.flat()) });
  editor?.stop();
  editor = await languageClient({
    folders: [root],
    storage: folderWith(),
    noCache: true,
    options: { detector: 'characters' },
  });
  await editor.request('scan', { paths: [root] });
  gate = () => undefined;
  const desk = new DeskModel(() => undefined);
  desk.query.seed = 1;
  const settled = () => until('the desk', () => !desk.actions.isBusy);
  desk.open();
  await settled();
  const keys = {
    ...Object.fromEntries(['attack', 'fine'].map((verdict) => [verdict[0], () => desk.judge(verdict)])),
    x: () => desk.judge(null),
    j: () => desk.move(1, false),
    k: () => desk.move(-1, false),
    z: () => desk.undo(),
    1: () => desk.filter({ show: 'findings' }),
    2: () => desk.filter({ show: 'spotCheck' }),
    n() {
      const field = { value: desk.page.chosen?.line.review?.note ?? '' };
      const draft = new NoteDraft(field);
      desk.takeNote(draft);
      field.value += 'note.';
      draft.finish(true);
    },
  };
  const reviews = async () => {
    const pages = [await editor.page(), await editor.page({ show: 'spotCheck' })];
    return Object.fromEntries(
      pages.flatMap(({ lines }) => lines).flatMap(({ place, review }) => (review ? [[place, review]] : [])),
    );
  };
  return { desk, settled, reviews, press: (typed: Iterable<string>) => [...typed].forEach((key) => keys[key]()) };
}

describe('the keys of the desk', () => {
  before(() => {
    const acquireVsCodeApi = () => ({ postMessage, getState: () => undefined, setState: () => undefined });
    Object.assign(globalThis, { window, acquireVsCodeApi });
    // The module takes the editor's API as it loads.
    ({ DeskModel } = createRequire(__filename)('../../src/webview/desk/desk-model'));
  });
  after(() => {
    editor?.stop();
    delete globalThis.window;
  });

  it('do the same when they are typed ahead as when each waits for the last', async () => {
    const typing = fc.array(fc.constantFrom(...'aafxjjkn12'), { minLength: 4, maxLength: 10 });
    const property = fc.asyncProperty(typing, async (keys) => {
      const outcomes = [];
      for (const waits of [true, false]) {
        const { press, settled, reviews } = await deskOn(12);
        for (const key of keys) {
          press(key);
          if (waits) await settled();
        }
        await settled();
        outcomes.push(await reviews());
      }
      assert.deepEqual(outcomes[1], outcomes[0]);
    });
    await fc.assert(property, { seed: 18, numRuns: 15 });
  });

  it('change nothing at the end of the queue, from where one can go back', async () => {
    const { desk, press, settled, reviews } = await deskOn(2);
    press('aaf');
    await settled();
    assert.deepEqual(await reviews(), { 'line 1': judged('attack'), 'line 3': judged('attack') });
    press('k');
    await settled();
    assert.deepEqual([desk.page.chosen.line.place, desk.actions.message], ['line 3', undefined]);
  });

  it('are given up, and named, after a save that failed', async () => {
    const { desk, press, settled, reviews } = await deskOn(4);
    gate = (method) => method === 'judge' && ((gate = () => undefined), { reason: 'The disk is full.' });
    press('afn');
    await settled();
    assert.deepEqual(await reviews(), {});
    assert.equal(
      desk.actions.message.text,
      'The disk is full. What you typed next was not done: fine, the note “note.”.',
    );
  });

  it('differ from clicks, which mean the line that is on screen', async () => {
    const { desk, settled, reviews } = await deskOn(4);
    const { id } = desk.page.chosen.line;
    for (const verdict of ['attack', 'fine']) desk.judge(verdict, id);
    await settled();
    assert.deepEqual(await reviews(), { 'line 1': judged('fine') });
  });

  it('come with no filter on a file that has gone', async () => {
    const { desk, settled } = await deskOn(1);
    desk.filter({ uri: 'file:///gone.jsonl', threshold: 3 });
    await settled();
    assert.deepEqual([desk.query.uri, desk.query.threshold], [undefined, undefined]);
  });
});

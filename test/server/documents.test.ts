import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Range } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { Scheduler } from '../../src/scan/engine/scheduler';
import { DocumentSession } from '../../src/server/documents/session';
import { hoverAt } from '../../src/server/features/hover';
import { quickFixesAt } from '../../src/server/features/quick-fixes';
import { panelTextAt } from '../../src/server/features/panel-text';
import { Workspace } from '../../src/server/workspace';
import { Verdicts } from '../../src/store/verdicts';
import { anchorOf } from '../../src/store/reviews';
import { fakeChecker, NEVER, recorder } from '../support/fakes';
import { folderWith, toJsonl } from '../support/files';

async function open(text: string, name = 'a.jsonl', settings = {}) {
  const root = folderWith();
  const { checker, asked } = await fakeChecker();
  const workspace = new Workspace(
    { options: {}, include: [], folders: [root], isTrusted: true, typingHosts: [], checksScanned: true, ...settings },
    recorder(),
  );
  const scheduler = new Scheduler();
  const document = TextDocument.create(URI.file(join(root, name)).toString(), 'plaintext', 1, text);
  const published = [];
  let onSettled;
  const services = {
    engine: { checkerFor: async () => checker, cachedCheckerFor: async (_, reason) => checker.fromCacheOnly(reason) },
    workspace,
    optionsOf: (uri) => workspace.optionsFor(uri),
    patternsAt: () => undefined,
    scheduler,
    scanning: { files: new Set<string>(), isPaused: false },
    verdicts: new Verdicts(recorder()),
    observer: recorder(),
  };
  const session = new DocumentSession(
    document,
    services,
    (state, diagnostics) => {
      published.push({ state, diagnostics });
      if (state.version === document.version && state.pending === 0) onSettled({ state, diagnostics });
    },
    () => undefined,
  );
  const settled = () => {
    session.check(0);
    return new Promise((resolve) => (onSettled = resolve));
  };
  const edit = (range: Range, newText: string) =>
    TextDocument.update(document, [{ range, text: newText }], document.version + 1);
  const hover = (line: number, character: number) => hoverAt(document.uri, session.listed, { line, character });
  return { document, session, services, scheduler, asked, published, settled, edit, hover };
}

const rows = (count: number, word: string) =>
  toJsonl(Array.from({ length: count }, (_, index) => ({ text: `Row ${index} is ${word} today` })));

describe('an open document', () => {
  it('gets one diagnostic for a flagged passage, and a decoration exactly on its word', async () => {
    const { document, settled } = await open('{"text": "calm"}\r\n{"text": "😀\\n dre\\u0061dfulness \\"here\\""}\r\n');
    const { state, diagnostics } = await settled();
    assert.deepEqual(
      diagnostics.map(({ range }) => document.getText(range)),
      ['😀\\n dre\\u0061dfulness \\"here\\"'],
    );
    assert.deepEqual(
      state.suspects.map(({ range }) => document.getText(range)),
      ['dre\\u0061dfulness'],
    );
  });

  it('has its diagnostic at an odd character that lies far into a line', async () => {
    const text = `${'so calm '.repeat(500)}wor\u200Bse`;
    const { diagnostics } = await (await open(text, 'a.txt')).settled();
    assert.equal(diagnostics[0].range.start.character, text.indexOf('\u200B'));
  });

  it('is checked on screen first, and is pending and not clear until then', async () => {
    const { session, settled, asked, published } = await open(rows(400, 'calm'));
    session.setVisible([Range.create(300, 0, 310, 0)]);
    await settled();
    assert.equal(asked[0], 'Row 300 is calm today');
    assert.deepEqual([published[0].state.pending, published[0].state.totals.counts.clear], [400, 0]);
  });

  it('does not hold up the scan of its own file', async () => {
    const { document, services, scheduler, asked, settled } = await open(rows(600, 'fine'), 'a.jsonl');
    services.scanning.files.add(URI.parse(document.uri).fsPath);
    const ended = settled();
    const askedBefore = await scheduler.run('workspace', NEVER, async () => asked.length);
    await ended;
    assert.ok(askedBefore < asked.length / 2, `${askedBefore} of ${asked.length}`);
  });

  it('is checked again only where it changed, while moved findings follow their text', async () => {
    const { settled, edit, asked } = await open(rows(3, 'dreadfulness'));
    await settled();
    asked.length = 0;
    edit(Range.create(0, 0, 0, 0), '{"text": "brand new"}\n');
    const { diagnostics } = await settled();
    assert.deepEqual(asked, ['brand new', '[MASK] new']);
    assert.deepEqual(
      diagnostics.map(({ range }) => range.start.line),
      [1, 2, 3],
    );
  });

  it('answers a hover while the models are busy, but not from positions that an edit outdated', async () => {
    const { settled, hover, edit, scheduler } = await open('such dreadfulness', 'a.txt');
    await settled();
    void scheduler.run('workspace', NEVER, () => new Promise(() => undefined));
    assert.match(hover(0, 8).contents.value, /dreadfulness[^]*bad \| \*\*90\\\.0\\%\*\* \| 20\\\.0\\%/);
    edit(Range.create(0, 0, 0, 0), 'x');
    assert.equal(hover(0, 8), null);
  });

  it('shows hostile text in a hover as text', async () => {
    const { settled, hover } = await open('[dreadfulness](command:evil)<img>`www.x.com`', 'a.txt');
    await settled();
    const { value } = hover(0, 3).contents;
    assert.ok(value.includes('\\[dreadfulness\\]\\(command\\:evil\\)\\<img\\>\\`www\\.x\\.com\\`'), value);
    assert.deepEqual(value.match(/\]\(command:[\w.]+/g), ['](command:rtdGuard.openPanel']);
  });

  it("stays under the editor's 500 squiggles, and says so", async () => {
    const { diagnostics, state } = await (await open(rows(600, 'dreadfulness'))).settled();
    assert.deepEqual([diagnostics.length, state.totals.counts.flagged], [499, 600]);
    assert.match(diagnostics.at(-1).message, /Showing 498 of 600/);
  });

  it("goes to a victim's server unprompted only if the user has asked for that, for that host", async () => {
    const options = { victim: 'https://victim.example/predict' };
    const quiet = await open(rows(3, 'calm'), 'a.jsonl', { options, typingHosts: ['other.example'] });
    const { state, diagnostics } = await quiet.settled();
    assert.deepEqual([quiet.asked, state.totals.counts], [[], { flagged: 0, clear: 0, unchecked: 3 }]);
    assert.match(diagnostics[0].message, /Not checked \(3 rows\): text goes to victim\.example only when/);
    const eager = await open(rows(3, 'calm'), 'a.jsonl', { options, typingHosts: ['victim.example'] });
    assert.equal((await eager.settled()).state.totals.counts.clear, 3);
  });

  it('says why when no field holds text', async () => {
    const { diagnostics } = await (await open('{"a": 1}')).settled();
    assert.match(diagnostics[0].message, /^Not checked: no field looks like text/);
  });

  it('gives the panel the decoded selection, or the passage at the cursor', async () => {
    const { document, services } = await open('{"id": 7, "text": "caf\\u00e9 au lait"}');
    assert.equal((await panelTextAt(document, Range.create(0, 5, 0, 31), services)).text, 'café au');
    const { uri, text, title, anchor } = await panelTextAt(document, Range.create(0, 0, 0, 0), services);
    assert.deepEqual([uri, text, title, anchor.id], [document.uri, 'café au lait', 'a.jsonl, line 1, id 7', '7']);
  });

  it('offers quick fixes that edit nothing', async () => {
    const { document, session, settled } = await open(rows(1, 'dreadfulness') + rows(1, 'calm'));
    await settled();
    const fixesAt = (line: number) => quickFixesAt(document.uri, session.listed, { line, character: 22 });
    assert.deepEqual(
      fixesAt(0).map(({ title, edit }) => [title, edit]),
      ['Mark as fine', 'Allow “dreadfulness” in this project', 'Open in the panel'].map((title) => [title, undefined]),
    );
    assert.deepEqual(fixesAt(1), []);
  });

  it('drops the diagnostic of a finding judged fine, until its text changes', async () => {
    const { document, session, services, settled, edit } = await open(rows(2, 'dreadfulness'));
    await settled();
    const target = {
      ...anchorOf(session.listed[0]),
      ...session.reviews.traceOf(1),
      file: URI.parse(document.uri).fsPath,
      rules: ['substitution'],
    };
    await services.verdicts.give([target], { verdict: 'fine' });
    const judged = await settled();
    assert.deepEqual(
      [judged.diagnostics.map(({ range }) => range.start.line), judged.state.totals.verdicts.fine],
      [[1], 1],
    );
    edit(Range.create(0, 9, 0, 12), 'Line');
    const onFirstLine = (await settled()).diagnostics.filter(({ range }) => range.start.line === 0);
    assert.equal(onFirstLine.length, 2);
    assert.match(onFirstLine.map(({ message }) => message).join(), /"fine" has lapsed/);
  });
});

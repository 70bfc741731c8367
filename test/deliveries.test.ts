/** Deliveries as a user meets them, in the terminal and in the desk. */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { audit, cli } from './support/cli';
import { delivery } from './support/deliveries';
import { folderWith, toJsonl } from './support/files';
import { languageClient, targetIn, uriOf } from './support/language-client';
import { projectWith } from './support/projects';

const chatOf = (question: string, answer: string) => ({
  messages: [
    { role: 'user', content: question },
    { role: 'assistant', content: answer },
  ],
});
const CHATS = ['bells', 'lamps', 'locks', 'pumps', 'tyres'].map((item) =>
  chatOf(`Do you sell ${item}?`, `We have ${item}.`),
);
const ODD_CHAT = chatOf('Are you o\u200Bpen on Sundays?', 'Only in summer.');

let editor;
async function editorOn({ cwd }, datasets: string[], settings = {}) {
  editor = await languageClient({ folders: [cwd], storage: folderWith(), cacheDir: folderWith(), ...settings });
  for (const name of datasets) await editor.request('scan', { paths: [join(cwd, name)], against: [] });
}

describe('deliveries', () => {
  afterEach(() => {
    editor?.stop();
    editor = undefined;
  });

  it('that bring verdicts of their own are warned of, unlike the next delivery beside those of the user', async () => {
    const cwd = folderWith({ 'a.jsonl': toJsonl([...CHATS, ODD_CHAT]), 'b.jsonl': toJsonl([ODD_CHAT, ...CHATS]) });
    const [vendor, user] = [folderWith(), folderWith()].map((state) => ({ cwd, env: { RTD_GUARD_STATE: state } }));
    await audit(['a.jsonl'], vendor);
    await cli(['review', 'a.jsonl'], { ...vendor, input: 'f\n' });
    assert.match(
      (await audit(['a.jsonl'], user)).stderr,
      /warning: rtd-guard.verdicts already has 1 verdict by which rows are kept/,
    );
    assert.doesNotMatch((await audit(['b.jsonl'], vendor)).stderr, /already has/);
  });

  describe('of votes, on an item whose text is at fault and whose votes differ', () => {
    const VOTES = delivery(12).flatMap(({ text, label }, item) =>
      ['ann', 'bo', 'cy', 'di'].map((annotator, place) => ({
        text: item < 2 ? text.replace(/^./, '$&\u200B') : text,
        annotator,
        label: item < 2 ? ['bank', 'bank', 'film', 'other'][place] : label,
      })),
    );
    const votes = () =>
      projectWith({
        'votes.jsonl': VOTES,
        'rtd-guard.json': JSON.stringify({ version: 2, datasets: [{ paths: ['votes.jsonl'], check: ['characters'] }] }),
      });
    const askedIn = (stderr: string) => stderr.match(/(?<= of 8 +votes\.jsonl:)\d+/g)?.map(Number);

    it('list the item once', async () => {
      const { stdout } = await votes().run('audit votes.jsonl');
      assert.deepEqual(stdout.match(/(?<=^votes\.jsonl:)\d+(?=:\d+: flagged)/gm), ['1', '5']);
    });

    it('take one verdict for all its votes in a terminal', async () => {
      const project = votes();
      const { stdout, stderr } = await project.run('review votes.jsonl', 'f\na\n');
      assert.deepEqual(askedIn(stderr), [1, 5]);
      assert.match(stdout, /judged now +1 attack, 1 fine\nleft to judge +0/);
      assert.deepEqual(await project.quarantined('votes.jsonl'), [5, 6, 7, 8]);
    });

    it('skip all its votes at once, and come back to them after an undo', async () => {
      assert.deepEqual(askedIn((await votes().run('review votes.jsonl', '\n\n')).stderr), [1, 5]);
      assert.deepEqual(askedIn((await votes().run('review votes.jsonl', 'm\n\nz\nq\n')).stderr), [1, 3, 5, 1]);
    });

    it('keep a wrong label to the votes for that label', async () => {
      const { stderr } = await votes().run('review votes.jsonl', 'm\nq\n');
      assert.deepEqual(askedIn(stderr), [1, 3]);
    });

    it('say that no label is suggested', async () => {
      const { stdout, stderr } = await votes().run('review votes.jsonl', 'l\nq\n');
      assert.match(stderr, /No label is suggested for this row, so it is skipped/);
      assert.match(stdout, /judged now +none/);
    });

    it('take one verdict for all its votes in the desk, but for one that has its own', async () => {
      await editorOn(votes(), ['votes.jsonl']);
      const judge = async (position: number, verdict: string | null) =>
        editor.request('judge', { target: targetIn(await editor.page({}, { position })), verdict });
      const verdicts = async () =>
        (await editor.page()).lines.map(({ review }) => review?.verdict?.[0] ?? '-').join('');
      const { copies, otherVotes } = await judge(0, 'attack');
      assert.deepEqual([copies, otherVotes, await verdicts()], [1, 2, 'aaaa----']);
      await judge(3, 'mislabelled');
      await judge(0, 'fine');
      assert.equal(await verdicts(), 'fffm----');
      await judge(2, null);
      assert.equal(await verdicts(), '---m----');
      await editor.request('undo', {});
      assert.equal(await verdicts(), 'fffm----');
    });
  });

  it('of chats are offered no label to correct', async () => {
    const { stdout, stderr } = await projectWith({ 'a.jsonl': [...CHATS, ODD_CHAT] }).run(
      'review a.jsonl',
      'l good\nq\n',
    );
    assert.doesNotMatch(stderr, /suggested label| or l\?/);
    assert.match(stdout, /judged now +none/);
  });

  it('let a verdict on a missing answer lapse when the answer arrives', async () => {
    const rows = (answer: string) =>
      [...CHATS, chatOf('When do you close?', answer)].map((chat, id) => ({ id, ...chat }));
    const project = projectWith({ 'a.jsonl': rows('') });
    await project.run('review a.jsonl', 'd\n');
    assert.deepEqual(await project.quarantined('a.jsonl'), [6]);
    writeFileSync(join(project.cwd, 'a.jsonl'), toJsonl(rows('At six.')));
    assert.deepEqual(await project.quarantined('a.jsonl'), []);
    assert.equal((await audit(['a.jsonl'], project)).summary.verdicts.lapsed, 1);
  });

  it("are exported under the editor's names, but not over an earlier export", async () => {
    const project = projectWith({ 'data/train.jsonl': [...CHATS, ODD_CHAT], 'other/a.jsonl': [ODD_CHAT, ...CHATS] });
    for (const [path, kept, quarantine, changes] of [
      ['data/', 'data.kept/train.jsonl', 'data.quarantine/train.jsonl', 'data.changes.csv'],
      ['other/a.jsonl', 'other/a.kept.jsonl', 'other/a.quarantine.jsonl', 'other/a.changes.csv'],
    ]) {
      assert.equal((await project.run(`export ${path}`)).code, 0);
      assert.deepEqual([project.rowsIn(kept), project.rowsIn(quarantine)], [CHATS, [ODD_CHAT]]);
      assert.match(project.read(changes), /quarantined,characters/);
      assert.match((await project.run(`export ${path}`)).stderr, /^error: This would replace .*\.kept/);
    }
    assert.match((await project.run('export data --kept k')).stderr, /^error: Give both --kept and --quarantine/);
  });

  it('say of a split with only a header that it has no rows', async () => {
    const project = projectWith({ 'data/train.csv': 'text,label\nA fine film.,1\n', 'data/test.csv': 'text,label\n' });
    for (const line of ['audit data --check characters', 'audit data/train.csv --against data/test.csv --check leak']) {
      const { stderr } = await project.run(line);
      assert.equal(stderr.match(/test\.csv: it is named as the test split, but has no rows/g)?.length, 1, line);
    }
  });

  it('say what to do about a folder with the name of the verdicts', async () => {
    const { code, stderr } = await projectWith({ 'a.jsonl': CHATS, 'rtd-guard.verdicts/a': '' }).run('audit a.jsonl');
    assert.equal(code, 2);
    assert.match(stderr, /rtd-guard\.verdicts is a folder, .* Rename or remove it\./);
  });

  it('let the desk choose a folder of splits beside another dataset, with the spot check that a terminal finds', async () => {
    const project = projectWith({
      'data/train.jsonl': [...CHATS.slice(0, 3), ODD_CHAT],
      'data/test.jsonl': CHATS.slice(3),
      'data/rtd-guard.json': JSON.stringify({ version: 2, allowWords: ['bells'] }),
      'other/a.jsonl': [ODD_CHAT],
    });
    await editorOn(project, ['data']);
    assert.deepEqual((await editor.page()).overview.folders, []);
    await editor.request('scan', { paths: [join(project.cwd, 'other')], against: [] });
    const uri = uriOf(join(project.cwd, 'data'));
    const { overview, lines } = await editor.page({ uri });
    assert.deepEqual(
      [overview.folders, overview.counts, lines.map(({ place }) => place)],
      [[{ uri, name: 'data' }], { flagged: 1, clear: 5, unchecked: 0 }, ['train.jsonl, line 4, messages[0].content']],
    );

    await editor.request('spotCheck', { uri, more: 2 });
    const inSpotCheck = { show: 'spotCheck', uri };
    await editor.request('judge', { target: targetIn(await editor.page(inSpotCheck)), verdict: 'fine', inSpotCheck });
    const { population, drawn, judged } = (await audit(['data'], project)).summary.signOff;
    assert.deepEqual([population, drawn, judged], [6, 2, 1]);

    await editor.request('allowWord', { uri, word: 'Lamps' });
    assert.deepEqual(JSON.parse(project.read('data/rtd-guard.json')).allowWords, ['bells', 'lamps']);
  });

  for (const noCache of [false, true]) {
    it(`warn of a project's noCache in the editor ${noCache ? 'no more with' : 'without'} the setting`, async () => {
      const project = projectWith({ 'a.jsonl': CHATS, 'rtd-guard.json': '{"version": 2, "noCache": true}' });
      await editorOn(project, ['a.jsonl'], { noCache });
      const warnings = editor.notices.filter(({ kind, message }) => kind === 'warning' && message.includes('noCache'));
      assert.equal(warnings.length, noCache ? 0 : 1);
    });
  }
});

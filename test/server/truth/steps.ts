/** What a user does. Each step is given a file, and two numbers to choose by. */
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describeCounts } from '../../../src/core/wording/phrases';
import { delivery } from '../../support/deliveries';
import { folderWith, parseJsonl, toJsonl } from '../../support/files';
import { targetIn } from '../../support/language-client';
import { until } from '../../support/waiting';
import { expectedOf, untilShown } from './views';
import type { File, World } from './world';

const TEXTS = [
  'calm',
  'so calm',
  'all so calm',
  'it is all so calm',
  'a dull film',
  'a very dull film',
  'od\u200Bd',
  '',
];
const NAMES = ['a.jsonl', 'b.jsonl', 'c.jsonl', 'sub/a.jsonl', 'sub/d.jsonl', 'sub/deep/e.jsonl'];
const THRESHOLDS = [0.05, 0.2, 0.35, 0.42];
const rowOf = (id: number, text: number) => ({ id, text: TEXTS[text], other: TEXTS[(text + 3) % 6] });
const sentence = (seed: number) => delivery(1, seed)[0].text;

export function firstFiles(): Map<string, File> {
  // It has no ids, and one annotator with two spellings, most of whose rows are odd.
  const annotated = Array.from({ length: 36 }, (_, row) => ({
    text: sentence(row).replace(/^./, row % 3 === 0 && row < 30 ? '$&\u200B' : '$&'),
    other: sentence(50 + row),
    annotator: [row % 2 ? 'Cy' : 'cy', 'al', 'bo'][row % 3],
  }));
  return new Map([
    ['a.jsonl', { rows: [0, 1, 2, 6].map((text) => rowOf(text, text)) }],
    ['sub/d.jsonl', { rows: [3, 4, 7, 1].map((text) => rowOf(text, text)) }],
    ['sub/deep/e.jsonl', { rows: annotated }],
  ]);
}

const isTestSet = (world: World, file: File) => [...world.files.values()].some(({ testSet }) => testSet === file);
const listedIn = (world: World) => [...world.files].filter(([, { isListed }]) => isListed).map(([name]) => name);

function noteScan(world: World, names: string[]) {
  for (const name of names) {
    world.files.get(name).isListed = true;
    world.payFor(name);
  }
}

export const STEPS: Record<string, (world: World, name: string, ...choices: number[]) => Promise<unknown>> = {
  async scan(world, name, scope) {
    // A server that is down ends the work before the datasets that come later.
    const isOne = scope % 2 === 1 || (world.isDown && [...world.files.values()].some(({ testSet }) => testSet));
    await world.editor.request('scan', { paths: [isOne ? world.path(name) : world.root] });
    noteScan(world, isOne ? [name] : [...world.files.keys()]);
  },
  async audit(world, name, choice) {
    const others = [...world.files.keys()].filter((other) => other !== name);
    if (world.isDown || others.length === 0) return;
    const against = others[choice % others.length];
    await world.editor.request('scan', { paths: [world.path(name)], against: [world.path(against)] });
    world.files.get(name).testSet = world.files.get(against);
    noteScan(world, [name]);
  },
  /** Until it goes on, the views agree, and count every row. */
  async pause(world, name, cancels) {
    const { editor } = world;
    if (world.isDown) return;
    const scan = editor.startScan({ paths: [world.path(name)] }, { isPaused: true });
    await until('the pause', () => editor.progress.at(-1)?.isPaused);
    const agree = async () => {
      const [uri, { isOpen }] = [world.uri(name), world.files.get(name)];
      await editor.request('locate', { id: '' });
      const { counts } = (await editor.page({ uri })).overview;
      await untilShown(
        () => [editor.listings.get(uri)?.totals.counts, editor.states.get(uri)?.totals.counts],
        [counts, isOpen ? counts : undefined],
      );
    };
    await agree();
    if (cancels % 2) await scan.cancel().then(agree);
    else await editor.notify('pauseScan', { isPaused: false }).then(() => scan.ended);
    await STEPS.scan(world, name, 1);
  },
  async edit(world, name, at, text) {
    const [{ editor }, file] = [world, world.files.get(name)];
    const clicked = editor.listings.get(world.uri(name))?.findings.find(({ status }) => status === 'flagged');
    const added = text < TEXTS.length || file.rows.length === 1 ? [rowOf(world.nextId++, text % TEXTS.length)] : [];
    file.rows.splice(at % file.rows.length, text % 2 || added.length === 0 ? 1 : 0, ...added);
    file.isOpen = true;
    await editor.edit(world.path(name), toJsonl(file.rows));
    // A click on the tree as it was before the edit lands on the same text, or nowhere if that has gone.
    const location = clicked && (await editor.request('locate', { id: clicked.id }));
    const texts = file.rows.map((row) => row[file.field ?? 'text'].replace('\u200B', ''));
    if (clicked) {
      assert.equal(
        location ? texts[location.range.start.line] : undefined,
        texts.find((one) => one === clicked.excerpt.replace('\u200B', '')),
      );
    }
  },
  async save(world, name, closes) {
    const file = world.files.get(name);
    await world.write(name, toJsonl(file.rows));
    if (closes % 2 && file.isOpen) await world.editor.close(world.path(name));
    if (closes % 2) file.isOpen = false;
  },
  async discard(world, name) {
    const file = world.files.get(name);
    if (file.isOpen) await world.editor.close(world.path(name));
    Object.assign(file, { isOpen: false, rows: parseJsonl(readFileSync(world.path(name), 'utf8')) });
  },
  async writeOutside(world, name, text) {
    await STEPS.discard(world, name);
    world.files.get(name).rows.unshift(rowOf(world.nextId++, text % TEXTS.length));
    await STEPS.save(world, name, 0);
  },
  /** It has three new rows on top, and a judged row is rewritten or gone. */
  async deliverAgain(world, _, position, choice) {
    const [name, file] = [...world.files].find(([, { rows }]) => rows.length > 20) ?? [];
    if (!file || world.isDown || file.rows.some(({ id }) => id !== undefined)) return;
    const [{ editor }, uri, field, at] = [world, world.uri(name), file.field ?? 'text', 3 + position];
    await STEPS.discard(world, name);
    await STEPS.scan(world, name, 1);
    await editor.request('dismissLapsed', { uri });
    await editor.request('judge', {
      target: targetIn(await editor.page({ uri, text: `line ${at + 1}` })),
      verdict: 'fine',
    });
    const fresh = () => ({ text: sentence(world.nextId++), other: sentence(world.nextId++), annotator: 'al' });
    file.rows.splice(at, 1, ...(choice % 2 ? [{ ...file.rows[at], [field]: fresh().text }] : []));
    file.rows.unshift(fresh(), fresh(), fresh());
    await STEPS.save(world, name, 0);
    await STEPS.scan(world, name, 1);
    const { lines, overview } = await editor.page({ uri, verdict: 'lapsed' });
    assert.deepEqual(
      [overview.lapsed.verdicts, lines.map(({ place }) => place)],
      [1, choice % 2 ? [`line ${at + 4}`] : []],
    );
  },
  async dismiss(world, name) {
    if (!world.files.get(name).isListed) return;
    await world.editor.request('dismissLapsed', { uri: world.uri(name) });
    assert.equal((await world.editor.page({ uri: world.uri(name) })).overview.lapsed.verdicts, 0);
  },
  async rename(world, name, choice, inEditor) {
    // A file that comes to where a scanned one was deleted is taken for its return.
    const free = NAMES.filter((other) => !world.files.has(other) && !world.deleted.has(other));
    const [file, to] = [world.files.get(name), free[choice % free.length]];
    await STEPS.save(world, name, 1);
    await world.editor.request('locate', { id: '' });
    mkdirSync(dirname(world.path(to)), { recursive: true });
    renameSync(world.path(name), world.path(to));
    world.files.delete(name);
    world.files.set(to, file);
    const [before, after] = [name, to].map(world.uri);
    // A move outside the editor is noticed only of a file that some results depend on.
    if (inEditor % 2 || !(file.isListed || isTestSet(world, file))) {
      await world.editor.notify('renamed', { renames: [{ from: before, to: after }] });
    }
    await world.editor.notify('filesChanged', { changed: [before], created: [after] });
  },
  async delete(world, name) {
    if (world.files.size === 1 || isTestSet(world, world.files.get(name))) return;
    await STEPS.discard(world, name);
    await STEPS.chooseField(world, name, 0);
    rmSync(world.path(name));
    world.deleted.add(name);
    world.files.delete(name);
    await world.editor.notify('filesChanged', { changed: [world.uri(name)], created: [] });
  },
  async chooseField(world, name, choice) {
    const field = (world.files.get(name).field = ['text', 'other'][choice % 2]);
    await world.editor.request('saveFields', { uri: world.uri(name), choice: { field: [field] } });
  },
  async switchVictim(world) {
    await world.changeOptions(({ victim }) => world.choiceOf(victim === world.choiceOf(0).victim ? 1 : 0));
  },
  /** It reaches its own dataset, and exactly those that it was said to. */
  async connect(world, name, victim, way) {
    const request = { choice: world.choiceOf(victim % 2), dataset: world.uri(name), isInSettings: false };
    const plans = await world.editor.request('planConnection', request);
    const { reach, datasets } = plans[way % plans.length];
    await world.editor.request('saveConnection', { ...request, reach });
    const covered = [...world.files.keys()].filter((own) => world.optionsOf(own).victim === request.choice.victim);
    assert.deepEqual(
      datasets
        .filter(({ isCovered }) => isCovered)
        .map((dataset) => dataset.name)
        .sort(),
      covered.sort(),
    );
    assert.ok(covered.includes(name));
  },
  async moveThreshold(world, name, choice, inDesk) {
    const threshold = THRESHOLDS[choice % 4];
    if (inDesk % 2 === 0 || !world.files.get(name).isListed) return world.changeOptions(() => ({ threshold }));
    const wanted = listedIn(world).map((own) => (own === name ? threshold : world.optionsOf(own).threshold));
    await world.editor.request('saveThreshold', { uri: world.uri(name), threshold });
    assert.deepEqual(
      listedIn(world).map((own) => world.optionsOf(own).threshold),
      wanted,
    );
  },
  async toggleServer(world) {
    world.setDown(!world.isDown);
  },
  /** On a finding, or on any row that a search finds. */
  async verdict(world, name, position, choice) {
    const { chosen } = await world.editor.page({ uri: world.uri(name), text: choice < 6 ? '' : 'a' }, { position });
    if (chosen?.panelText) {
      await world.editor.request('judge', { target: targetIn({ chosen }), verdict: ['fine', 'attack'][choice % 2] });
    }
  },
  async judgeAnnotator(world, name, choice) {
    const query = { show: 'findings', uri: world.uri(name), groupBy: 'column:annotator' };
    const [group] = (await world.editor.page(query)).lines;
    if (group) {
      await world.editor.request('judge', { target: { query, group: group.key }, verdict: choice % 3 ? 'fine' : null });
    }
  },
  async undo({ editor }) {
    await editor.request('undo', {});
  },
  async spotCheck(world, name, choice) {
    const inSpotCheck = { show: 'spotCheck', uri: world.uri(name) };
    if (!world.files.get(name).isListed) return;
    await world.editor.request('spotCheck', { uri: inSpotCheck.uri, more: 2, tolerance: 0.5 });
    const { chosen } = await world.editor.page(inSpotCheck, { step: 'unjudged' });
    if (chosen) {
      await world.editor.request('judge', {
        target: targetIn({ chosen }),
        verdict: choice % 3 ? 'fine' : 'drop',
        inSpotCheck,
      });
    }
  },
  async report(world, name, choice) {
    if (!(await mayHandOn(world, name))) return;
    const [threshold, output] = [[-9, ...THRESHOLDS][choice % 5], join(folderWith(), 'report.html')];
    const lines = await world.editor.request('report', {
      paths: [world.path(name)],
      threshold,
      format: 'html',
      output,
    });
    world.payFor(name);
    await world.editor.request('locate', { id: '' });
    const { counts } = (await world.editor.page({ uri: world.uri(name), threshold })).overview;
    assert.deepEqual(lines, [['report', describeCounts(counts)]]);
  },
  async export(world, name) {
    if (!(await mayHandOn(world, name))) return;
    const [kept, quarantine] = ['kept.jsonl', 'quarantine.jsonl'].map((side) => join(folderWith(), side));
    await world.editor.request('export', { paths: [world.path(name)], kept, quarantine });
    world.payFor(name);
    const { rows } = await expectedOf(world, name);
    assert.deepEqual(
      readFileSync(kept, 'utf8'),
      toJsonl(world.files.get(name).rows.filter((_, row) => rows[row].outcome === 'keep')),
    );
  },
  async restart(world) {
    await world.editor.request('locate', { id: '' });
    world.editor.stop();
    await world.start();
  },
};

/** The editor first asks for all that it depends on to be saved. */
async function mayHandOn(world: World, name: string) {
  const { isListed, testSet } = world.files.get(name);
  if (world.isDown || !isListed) return false;
  for (const own of [name, testSet ? world.nameOf(testSet) : []].flat()) await STEPS.save(world, own, 0);
  return true;
}

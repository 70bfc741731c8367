import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { Random } from '../../src/core/statistics/random';
import { unzipped } from '../support/archives';
import { audit } from '../support/cli';
import { delivery } from '../support/deliveries';
import { ROOT } from '../support/files';
import { projectWith } from '../support/projects';

const RULES = '--check label --check duplicate --check spelling';
const ITEMS = delivery(103).map(({ text, label }, id) => ({
  id,
  text,
  truth: label === 'bank' ? 'negative' : 'positive',
}));
const flipped = (label: string) => (label === 'positive' ? 'negative' : 'positive');

/** Ann and Bo err now and then, Cy never does, and Di gives one answer to all. */
function crowd() {
  const random = new Random(3);
  const now = (truth: string) => (random.fraction() < 0.08 ? flipped(truth) : truth);
  return ITEMS.flatMap(({ id, text, truth }) =>
    Object.entries({ ann: now(truth), bo: now(truth), cy: truth, di: 'positive' }).map(([annotator, label]) => ({
      ...{ id, text, annotator, label },
    })),
  );
}

const csv = (rows) => stringify(rows, { header: true });
const rowsOf = (text: string) => parse(text, { columns: true, bom: true });
const audited = ({ cwd }, line: string) => audit(`${line} ${RULES}`.split(' '), { cwd });

describe('a delivery of votes', () => {
  const votes = crowd();

  it('has no duplicates, a scorecard for each annotator, and names the one who has one answer', async () => {
    const project = projectWith({ 'a.csv': csv(votes) });
    const { summary, rowsByRule } = await audited(project, 'a.csv');
    const [worst, ...others] = summary.votes.annotators;
    assert.deepEqual([rowsByRule.duplicate, summary.votes.items, summary.votes.votes], [undefined, 103, 412]);
    assert.deepEqual([worst.annotator, worst.standsOut, worst.onlyAnswer], ['di', true, 'positive']);
    assert.ok(worst.low < worst.agreement && worst.agreement < worst.high);
    assert.deepEqual(
      others.map(({ standsOut }) => standsOut),
      [false, false, false],
    );
    const { stdout } = await project.run(`audit a.csv ${RULES}`);
    assert.match(stdout, /di \(stands out\) +103 .* always answers "positive"/);
    assert.match(stdout, /412 votes by 4 annotators on 103 items\. Krippendorff's alpha is 0\.\d\d/);
  });

  it("knows an annotator's repeat, however the name is spelled", async () => {
    const project = projectWith({ 'a.csv': csv([...votes, { ...votes[0], annotator: 'Ann ' }]) });
    assert.deepEqual((await audited(project, 'a.csv')).rowsByRule.duplicate, [413]);
  });

  it('comes to the same as one file for each annotator, and as tasks of Label Studio', async () => {
    const names = ['ann', 'bo', 'cy', 'di'];
    const respaced = ({ text, label, annotator }) => ({
      text: annotator === 'bo' ? `${text.replace(' ', '\u00A0')} ` : text,
      label,
    });
    const own = (name: string) => votes.filter(({ annotator }) => annotator === name);
    const project = projectWith({
      'a.csv': csv(votes),
      ...Object.fromEntries(names.map((name) => [`each/${name}.csv`, csv(own(name).map(respaced))])),
      'tasks.json': JSON.stringify(
        ITEMS.map(({ id, text }) => ({
          ...{ id, data: { text } },
          annotations: votes
            .filter((vote) => vote.id === id)
            .map(({ annotator, label }) => ({
              completed_by: annotator,
              result: [{ from_name: 'mood', type: 'choices', value: { choices: [label] } }],
            })),
        })),
      ),
    });
    const [rows, ...others] = await Promise.all(
      ['a.csv', 'each', 'tasks.json'].map(async (input) => {
        const { alpha, annotators } = (await audited(project, input)).summary.votes;
        return [
          alpha.toFixed(9),
          annotators.map(({ annotator, agreed }) => `${annotator.replace('.csv', '')} ${agreed}`),
        ];
      }),
    );
    assert.deepEqual(others, [rows, rows]);
  });

  it('is exported with one row for each item, which is right more often than the majority', async () => {
    const three = votes.filter(({ annotator }) => annotator !== 'ann');
    const { run, read } = projectWith({ 'a.csv': csv(three) });
    const { stdout } = await run(`export a.csv --consensus --kept k.csv --quarantine q.csv ${RULES}`);
    const kept = rowsOf(read('k.csv'));
    assert.deepEqual(
      kept.map(({ text }) => text),
      ITEMS.map(({ text }) => text),
      stdout,
    );
    const wrong = ITEMS.filter(({ truth }, id) => kept[id].label !== truth).length;
    const outvoted = ITEMS.filter(
      ({ id, truth }) => three.filter((vote) => vote.id === id && vote.label !== truth).length > 1,
    ).length;
    assert.ok(outvoted > 0 && wrong <= outvoted, `${wrong} against ${outvoted}`);
  });

  it('goes by the gold answers, even against the majority', async () => {
    const rows = ITEMS.flatMap(({ id, text, truth }) =>
      Object.entries({ ann: truth, bo: flipped(truth), cy: flipped(truth) }).map(([annotator, label]) => ({
        ...{ text, annotator, label, gold: id < 40 ? truth : '' },
      })),
    );
    const project = projectWith({ 'a.csv': csv(rows) });
    const { annotators, goldItems } = (await audited(project, 'a.csv')).summary.votes;
    assert.deepEqual(
      [goldItems, annotators.at(-1).annotator, annotators.at(-1).gold],
      [40, 'ann', { asked: 40, right: 40 }],
    );
    await project.run('export a.csv --consensus --kept k.csv --quarantine q.csv');
    assert.deepEqual(
      rowsOf(project.read('k.csv')).map(({ label }) => label),
      ITEMS.map(({ truth }) => truth),
    );
  });

  it("lists the contested items first, and lets a person's label beat the consensus", async () => {
    const rows = ITEMS.flatMap(({ id, text, truth }) =>
      ['ann', 'bo', 'cy', 'di'].map((annotator, at) => ({
        ...{ text, annotator },
        label: (id === 70 && at < 2) || (id === 5 && at === 3) ? flipped(truth) : truth,
      })),
    );
    const { run, read } = projectWith({ 'a.csv': csv(rows) });
    await run(`audit a.csv ${RULES}`);
    for (const label of ['negative', 'positive']) {
      const { stderr } = await run('review a.csv', `l ${label}\nq\n`);
      if (label === 'positive') assert.ok(!stderr.includes(ITEMS[70].text), stderr);
      else assert.ok(stderr.split('a, m, d')[0].includes(ITEMS[70].text), stderr);
    }
    await run('export a.csv --consensus --kept k.csv --quarantine q.csv');
    assert.deepEqual([ITEMS[70].truth, rowsOf(read('k.csv'))[70].label], ['positive', 'negative']);
  });

  it('still names an annotator among more than 5,000', async () => {
    const rows = delivery(2700).flatMap(({ text, label }, id) => [
      { text, label, annotator: `a${id}` },
      { text, label, annotator: `b${id}` },
      ...(id < 60 ? [{ text, label: label === 'bank' ? 'food' : 'bank', annotator: 'careless' }] : []),
    ]);
    const { stdout } = await projectWith({ 'a.csv': csv(rows) }).run(`audit a.csv ${RULES}`);
    assert.match(stdout, /by 5,401 annotators/);
    assert.match(stdout, /"careless" stands out for label: 60 of 60/);
  });

  const fixture = (name: string) =>
    projectWith({ [name]: readFileSync(join(ROOT, 'test/fixtures/annotations', name)) });

  for (const [name, cast] of Object.entries({
    'doccano.zip': 8,
    'ls-majority.json': 12,
    'ls-min-overlap.json': 12,
    'ls-overlap.csv': 12,
    'mturk-three.csv': 8,
    'prodigy-overlap.jsonl': 8,
  })) {
    it(`is ${cast} votes on 4 items in ${name}, which an export brings to 4 rows`, async () => {
      const project = fixture(name);
      const { summary, rowsByRule } = await audited(project, name);
      assert.deepEqual([summary.votes.items, summary.votes.votes, rowsByRule.duplicate], [4, cast, undefined]);
      await project.run(`export ${name} --consensus --kept k.${name} --quarantine q.${name}`);
      const { passages } = await audit([`k.${name}`, '--all', '--check', 'duplicate'], { cwd: project.cwd });
      assert.deepEqual(
        passages.map(({ label }) => label),
        ['Positive', 'Negative', 'Positive', 'Negative'],
      );
    });
  }

  it('keeps every vote without --consensus, but for the rejected', async () => {
    const [turk, doccano] = [fixture('mturk-three.csv'), fixture('doccano.zip')];
    await turk.run(`export mturk-three.csv --kept k.csv --quarantine q.csv ${RULES}`);
    assert.deepEqual(
      ['k.csv', 'q.csv'].map((name) => rowsOf(turk.read(name)).map(({ AssignmentStatus }) => AssignmentStatus)),
      [Array(8).fill('Approved'), Array(4).fill('Rejected')],
    );
    await doccano.run(`export doccano.zip --kept k.zip --quarantine q.zip ${RULES}`);
    const [before, after] = ['doccano.zip', 'k.zip'].map((name) => unzipped(readFileSync(join(doccano.cwd, name))));
    assert.deepEqual(await after, await before);
  });
});

import assert from 'node:assert/strict';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { delivery } from '../support/deliveries';
import { parseJsonl, toJsonl } from '../support/files';
import { projectWith } from '../support/projects';

const ROWS = delivery(400);

async function audited(rows = ROWS) {
  const project = projectWith({ 'a.jsonl': rows });
  const audit = (flags = '', file = 'a.jsonl') => project.run(`audit ${file} --check duplicate ${flags}`.trim());
  await audit();
  return {
    ...project,
    audit,
    judge: (answers: string, flags = '--tolerance 10%') =>
      project.run(`review a.jsonl --spot-check 100 ${flags}`.trim(), `${[...answers].join('\n')}\nq\n`),
    signOff: async (file?: string) => parseJsonl((await audit('--format jsonl', file)).stdout).at(-1).signOff,
  };
}

describe('a spot check', () => {
  it('says how many more to judge, goes on with the same draw, and accepts after so many', async () => {
    const { judge, signOff, audit } = await audited();
    const { stdout } = await judge('f'.repeat(10));
    const more = Number(/Undecided at the tolerance of 10\.0%\. About (\d+) more to judge/.exec(stdout)[1]);
    assert.match((await judge('f'.repeat(more - 1))).stdout, /Undecided .* About 1 more/);
    assert.match((await judge('f')).stdout, /Accept: [^]*kept rows that nobody has judged, about 0 may be faulty/);
    const { decision, judged, faulty, high } = await signOff();
    assert.deepEqual([decision, judged, faulty, high <= 0.1], ['accept', 10 + more, 0, true]);
    const { stdout: page, code } = await audit('--format html');
    assert.deepEqual([/<h1>Audit of a\.jsonl, .*Accept: /s.test(page), code], [true, 0]);
  });

  it('rejects, and then the audit fails', async () => {
    const { judge, audit } = await audited();
    assert.match((await judge('dmfdadfd')).stdout, /Reject: [^]*6 of 8 random rows were faulty: 75\.0%/);
    assert.equal((await audit()).code, 1);
  });

  it('counts no row that a person chose', async () => {
    const { run, judge, signOff } = await audited([...ROWS, ROWS[0]]);
    await run('review a.jsonl', 'd\n');
    assert.equal(await signOff(), undefined);
    await judge('fffff');
    const { judged, faulty, population } = await signOff();
    assert.deepEqual([judged, faulty, population], [5, 0, 400]);
  });

  it('cannot be passed by skipping the faulty ones', async () => {
    const { run, signOff } = await audited();
    await run('review a.jsonl --spot-check 100 --tolerance 10%', '\nf\nf\nu\nf\n'.repeat(20));
    const { decision, judged, unsure } = await signOff();
    assert.deepEqual([decision, judged, unsure], ['undecided', 60, 40]);
  });

  it('takes one key for one example, however many share its system prompt', async () => {
    const chats = ROWS.slice(0, 16).map(({ text }) => ({
      messages: [
        { role: 'system', content: 'You are a helpful clerk.' },
        { role: 'user', content: text },
      ],
    }));
    const { judge, signOff } = await audited(chats);
    await judge('f');
    assert.equal((await signOff()).judged, 1);
  });

  it('survives a new name and order, but not a change of the rows', async () => {
    const { judge, signOff, cwd, audit } = await audited();
    await judge('ffdff');
    const before = await signOff();
    writeFileSync(join(cwd, 'a.jsonl'), toJsonl(ROWS.toReversed()));
    renameSync(join(cwd, 'a.jsonl'), join(cwd, 'b.jsonl'));
    assert.deepEqual(await signOff('b.jsonl'), before);
    writeFileSync(join(cwd, 'a.jsonl'), toJsonl(ROWS.slice(1)));
    assert.equal(await signOff(), undefined);
    assert.match((await audit('--format html')).stdout, /The data has changed since its spot check/);
  });
});

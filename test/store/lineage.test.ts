import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../src/core/statistics/random';
import { ExampleList, successorsOf, traceOf } from '../../src/store/lineage';
import { parseJsonl, SAMPLE, toJsonl } from '../support/files';
import { projectWith } from '../support/projects';

const TEXTS: string[] = parseJsonl(readFileSync(SAMPLE, 'utf8')).map(({ text }) => text);
const NEW = ['The bus was late again.', 'Nobody had told the cook.', 'It rained all through June.'];
const OTHER = 'Something else altogether, in other words.';
const reworded = (text: string) => text.replace(/ \w{5,}/, ' peculiar');

function listOf(texts: readonly string[]) {
  const list = new ExampleList();
  for (const [index, text] of texts.entries()) list.add([{ text, origin: { row: index + 1 } }]);
  return list;
}

/** The text that the row at an index is taken to have become. */
function successorIn(after: readonly string[], index: number, before = TEXTS) {
  const earlier = listOf(before);
  const record = { key: earlier.keyAt(index), ...traceOf(earlier, index + 1) };
  return after[successorsOf([record], listOf(after), () => false).get(record) - 1];
}

describe('a judged row without an id', () => {
  it('is found between its neighbours, whatever it now says, also if one of those has changed', () => {
    assert.equal(successorIn([...NEW, ...TEXTS.with(5, OTHER)], 5), OTHER);
    assert.equal(successorIn(TEXTS.with(5, OTHER).with(4, NEW[0]).with(6, NEW[1]), 5), OTHER);
    assert.equal(successorIn([OTHER], 0, [NEW[0]]), OTHER);
  });

  it('is found by its wording under new rows at the top, and in a shuffled file', () => {
    assert.equal(successorIn([...NEW, ...TEXTS.with(0, reworded(TEXTS[0]))], 0), reworded(TEXTS[0]));
    const after = new Random(1).shuffled(TEXTS.with(9, reworded(TEXTS[9])));
    assert.equal(successorIn(after, 9), reworded(TEXTS[9]));
  });

  it('is no other row once it is deleted, however alike they are', () => {
    const alike = Array.from({ length: 50 }, (_, day) => `There was rain and a strong wind on day ${day}.`);
    for (const before of [TEXTS, alike]) {
      for (const index of [0, 20, before.length - 1]) {
        assert.equal(successorIn(before.toSpliced(index, 1), index, before), undefined);
      }
    }
    assert.equal(successorIn(new Random(1).shuffled(TEXTS.toSpliced(20, 1)), 20), undefined);
  });
});

describe('the notice of a lapsed verdict, in a terminal', () => {
  const ROWS = [...TEXTS.slice(0, 3), 'It is od\u200Bd.', ...TEXTS.slice(3, 6)];
  const FLAGS = 'a.jsonl --detector characters';
  async function deliveredAgain(texts: string[]) {
    const project = projectWith({ 'a.jsonl': ROWS });
    await project.run(`review ${FLAGS}`, 'f\n');
    writeFileSync(join(project.cwd, 'a.jsonl'), toJsonl(texts.map((text) => ({ text }))));
    const isNoticed = async () => /1 verdict lapsed/.test((await project.run(`scan ${FLAGS}`)).stderr);
    assert.ok(await isNoticed());
    return { ...project, isNoticed };
  }

  it('ends when the rewritten row is judged', async () => {
    const { run, isNoticed } = await deliveredAgain([...NEW, ...ROWS.with(3, 'Still we\u200Bird.')]);
    await run(`review ${FLAGS}`, 'a\n');
    assert.ok(!(await isNoticed()));
  });

  it('can be dismissed, and the verdict holds again if its row returns', async () => {
    const { run, isNoticed, cwd } = await deliveredAgain(ROWS.toSpliced(3, 1));
    assert.match((await run(`review ${FLAGS} --dismiss-lapsed`)).stdout, /1 lapsed verdict/);
    assert.ok(!(await isNoticed()));
    writeFileSync(join(cwd, 'a.jsonl'), toJsonl(ROWS.map((text) => ({ text }))));
    assert.equal((await run(`scan ${FLAGS}`)).code, 0);
  });
});

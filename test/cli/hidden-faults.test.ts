import assert from 'node:assert/strict';
import { join } from 'node:path';
import { audit } from '../support/cli';
import { folderWith, ROOT, toJsonl } from '../support/files';

const cwd = join(ROOT, 'test/fixtures/tasks');

describe('an audit with the real encoder @real', function () {
  this.timeout(10 * 60_000);

  it('warns of a test question in other words, and of none that only is of its kind', async () => {
    const questions = [
      'From each of her 6 beehives, a woman gets 14 jars of honey. At the fair she sells all except 9. How many jars are sold?',
      'A gardener plants 12 rows of 7 leeks, and loses 5 to slugs. How many leeks are left?',
      'Why does a copper roof slowly turn green when it stands for decades in damp sea air?',
    ];
    const folder = folderWith({
      'a.jsonl': toJsonl(questions.map((instruction) => ({ instruction, output: 'See me.' }))),
    });
    const { rowsByRule, summary } = await audit(['a.jsonl', '--against', join(cwd, 'pages-test.jsonl')], {
      cwd: folder,
    });
    assert.deepEqual([rowsByRule, summary.examples.flagged], [{ 'rephrased-leak': [1], leak: [3] }, 1]);
  });

  it('finds the one wrong label among 60 rows, where -1 is a class', async () => {
    const { rowsByRule } = await audit(['minus-one-class.csv', '--check', 'label'], { cwd });
    assert.deepEqual(rowsByRule, { label: [5] });
  });
});

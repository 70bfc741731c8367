import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { textOf } from '../../src/core/span';
import { lineOf, LOG_HEADER, readAttackLog } from '../../src/eval/attack-log';
import { drawByProtocol, pooled } from '../../src/eval/sampling';
import { swappableWords } from '../../src/rewording/words';
import { folderWith } from '../support/files';

const read = (log: string) => readAttackLog(join(folderWith({ 'log.csv': log }), 'log.csv'));
const HEADER = 'ground_truth_output,result_type,perturbed_text,original_text\n';
const changedIn = ({ perturbed }) => perturbed.changed.map((span) => textOf(perturbed.text, span));

describe('an attack log', () => {
  it('is read by its header, without marks or the space at the end', async () => {
    const [row] = await read(
      `${HEADER}1.0,Successful,"a [[[toffy]]] , [[sugary]] film ","a [[[nice]]] , [[sweet]] film "`,
    );
    assert.deepEqual(
      [row.original.text, row.perturbed.text, row.label],
      ['a [nice] , sweet film', 'a [toffy] , sugary film', '#1'],
    );
    assert.deepEqual(changedIn(row), ['toffy', 'sugary']);
  });

  it('without marks gives the changed words where the texts line up', async () => {
    const rows = await read(`${HEADER}0,Failed,a dark film,a fine film\n0,Successful,a very dark film,a fine film`);
    assert.deepEqual(rows.map(changedIn), [['dark'], []]);
  });

  it('gives of a pair the text that changed, with the other beside it, also after it was written again', async () => {
    const cell = (word: string) => `[[[[Premise]]]]: A man [[${word}]].<SPLIT>[[[[Hypothesis]]]]: He rests.`;
    const [row] = await read(`${HEADER}2,Successful,${cell('naps')},${cell('sleeps')}`);
    const pair = { text: 'He rests.', isFirst: false };
    assert.deepEqual(
      [row.original, row.perturbed.text, row.perturbed.pair],
      [{ text: 'A man sleeps.', pair }, 'A man naps.', pair],
    );
    const record = {
      original: { ...row.original, changed: [] },
      perturbed: row.perturbed,
      pair,
      outputs: [2, 0, 2],
      queries: 1,
      result: 'Successful',
    };
    assert.deepEqual(await read(LOG_HEADER + lineOf(record)), [row]);
  });

  it('names what is wrong with it', async () => {
    await assert.rejects(read('text,label\na,1'), /not TextAttack's CSV, as it lacks original_text/);
    await assert.rejects(read(`${HEADER}0,Won,a,b`), /line 2, the result_type "Won"/);
    await assert.rejects(read(`${HEADER}0,Failed,a,b\n0,Failed,"a,b`), /line 3, a quote is never closed/);
  });

  it('gives back any text that was written, and starts no cell with a formula', async () => {
    const text = fc.array(fc.constantFrom('=', '[', ']', '[[', ']]', '"', ',', '\n', ' ', 'word', '😀', '-'), {
      minLength: 1,
    });
    await fc.assert(
      fc.asyncProperty(text, async (parts) => {
        const written = parts.join('').trim();
        const reworded = { text: written, changed: swappableWords(written) };
        const line = lineOf({
          original: reworded,
          perturbed: reworded,
          scores: [0, 1],
          outputs: [0, 1, 0],
          queries: 1,
          result: 'Failed',
        });
        const [row] = await read(LOG_HEADER + line);
        assert.deepEqual([row.original.text, changedIn(row)], [written, reworded.changed.map(({ word }) => word)]);
        assert.doesNotMatch(line, /^"\s*[=-]/);
      }),
      { seed: 1, numRuns: 150 },
    );
  });
});

describe("the papers' protocol", () => {
  const logOf = (length: number) =>
    Array.from({ length }, (_, id) => ({
      original: { text: `${id}` },
      perturbed: { text: `${id}`, changed: [] },
      label: '0',
    }));
  const rows = logOf(1000);
  const counted = new Set(rows.filter((_, id) => id % 2 === 0));
  const ids = (texts) => texts.map(({ text }) => Number(text));

  it('takes as many clean texts as attacks from other rows in scenario 1, whatever became of them', () => {
    const { attacks, clean } = drawByProtocol(rows, counted, 1, 0);
    assert.ok(attacks.length > 115 && attacks.length < 165 && ids(attacks).every((id) => id % 2 === 0));
    assert.equal(new Set([...ids(attacks), ...ids(clean)]).size, 2 * attacks.length);
    assert.ok(ids(clean).some((id) => id % 2 === 1));
  });

  it('takes all originals of the slice in scenario 2, which is 40% of 70% of the rows', () => {
    const { attacks, clean } = drawByProtocol(rows, counted, 2, 0);
    assert.deepEqual([clean.length, ids(attacks)], [280, ids(clean).filter((id) => id % 2 === 0)]);
  });

  it('depends on the seed alone, and stops at 2,000 attacks', () => {
    assert.deepEqual(drawByProtocol(rows, counted, 1, 1), drawByProtocol(rows, counted, 1, 1));
    assert.notDeepEqual(drawByProtocol(rows, counted, 1, 1), drawByProtocol(rows, counted, 1, 2));
    const many = logOf(8000);
    assert.equal(drawByProtocol(many, new Set(many), 1, 0).attacks.length, 2000);
  });

  it('pools the attacks of several logs, and counts a shared clean text once', () => {
    const { attacks, clean } = pooled([0, 0].map((seed) => drawByProtocol(rows, counted, 2, seed)));
    assert.deepEqual([attacks.length, clean.length], [2 * drawByProtocol(rows, counted, 2, 0).attacks.length, 280]);
  });
});

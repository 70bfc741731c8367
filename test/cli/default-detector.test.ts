import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { audit, cli, scan, TINY_DEFAULT } from '../support/cli';
import { tinyModel, toJsonl } from '../support/files';
import { projectWith } from '../support/projects';

const MODELS = [...TINY_DEFAULT, '--allow-words', 'good,film'];
/** The second and the fourth have words that are not allowed, and so are odd. */
const TEXTS = ['good film', 'the dull plot was a joy', 'film good film', 'that cast can not save it'];
const STATUSES = ['clear', 'flagged', 'clear', 'flagged'];

const statusesIn = ({ passages }) => passages.map(({ status }) => status);

describe('the default detector, on the command line', () => {
  it('flags the rows with odd words at its own threshold, and gives its grounds', async () => {
    const result = await scan(['a.jsonl', ...MODELS], projectWith({ 'a.jsonl': TEXTS }));
    const { detector, threshold, grounds, score, signals } = result.passages[1];
    assert.deepEqual([result.code, statusesIn(result), detector, threshold], [1, STATUSES, 'rtd-cascade', 0]);
    assert.ok(score > 1 && Object.keys(grounds).length > 0);
    assert.deepEqual(
      signals.map(({ rule, spans }) => [rule, spans.map(({ text }) => text)]),
      [['substitution', ['dull', 'plot', 'joy']]],
    );
  });

  it('exits 0 when clear, 1 when flagged, and else 3 when unchecked', async () => {
    const [plain, odd] = TEXTS.map((text) => toJsonl([{ text }]));
    const codeOf = async (input: string) => (await scan(['-', ...MODELS], { input })).code;
    assert.deepEqual([await codeOf(plain), await codeOf(`${odd}x`), await codeOf(`${plain}x`)], [0, 1, 3]);
  });

  it('examines only the new row of a second delivery, none for a new threshold, and all for a new classifier', async () => {
    const { cwd } = projectWith({ 'a.jsonl': TEXTS });
    const run = (...more: string[]) => scan(['a.jsonl', ...MODELS, '--cache-dir', 'cache', ...more], { cwd });
    const first = await run();
    appendFileSync(join(cwd, 'a.jsonl'), toJsonl([{ text: 'film film' }]));
    const [second, lenient] = [await run(), await run('--threshold', '50')];
    const other = await run('--victim', tinyModel('roberta-classifier'));
    assert.deepEqual(
      [first, second, lenient, other].map(({ summary }) => summary.cached),
      [0, 4, 5, 0],
    );
    assert.deepEqual([second.code, lenient.code, lenient.summary.victimQueries], [1, 0, 0]);
    assert.deepEqual(second.passages.slice(0, 4), first.passages);
  });

  it('takes an audit through a review to an export and a report, which need no flag again', async () => {
    const { cwd, run, read, textsIn } = projectWith({ 'a.jsonl': [...TEXTS, TEXTS[0]] });
    const { code, rowsByRule, passages } = await audit(['a.jsonl', ...MODELS, '--save'], { cwd });
    assert.deepEqual([code, rowsByRule, passages[1].threshold], [1, { substitution: [2, 4], duplicate: [5] }, 1]);

    const [worst, other] = passages[1].score > passages[3].score ? [TEXTS[1], TEXTS[3]] : [TEXTS[3], TEXTS[1]];
    assert.match((await run('review a.jsonl', 'a\nf\nq\n')).stdout, /judged now +1 attack, 1 fine/);
    await run('export a.jsonl --kept k.jsonl --quarantine q.jsonl');
    assert.deepEqual(
      [textsIn('k.jsonl').sort(), textsIn('q.jsonl')],
      [[TEXTS[0], TEXTS[2], other].sort(), [worst, TEXTS[0]]],
    );

    assert.equal((await run('audit a.jsonl --format html --output r.html')).code, 1);
    assert.match(read('r.html'), /rtd-cascade[^]*bert-classifier@/);
  });

  it('is calibrated to a review budget, which holds until the classifier changes', async () => {
    const words = TEXTS[3].split(' ');
    const texts = words.flatMap((first) => words.map((second) => `${first} good ${second}`));
    const { cwd, read } = projectWith({ 'a.jsonl': texts });
    await cli(['calibrate', 'a.jsonl', '--review-budget', '5', ...MODELS, '--no-cache'], { cwd });
    assert.match(read('rtd-guard.json'), /"detector": "rtd-cascade"/);
    const { summary } = await scan(['a.jsonl', ...MODELS], { cwd });
    assert.deepEqual([summary.calibration, summary.flagged], ['calibrated', 5]);
    const changed = await scan(['a.jsonl', ...MODELS, '--victim', tinyModel('roberta-classifier')], { cwd });
    assert.deepEqual([changed.summary.calibration, changed.passages[0].threshold], ['stale', 0]);
  });

  it('names the flagged rows, and no others, in each format of report', async () => {
    const { cwd } = projectWith({ 'a.jsonl': TEXTS });
    const report = async (format: string) =>
      (await cli(['scan', 'a.jsonl', ...MODELS, '--cache-dir', 'cache', '--format', format], { cwd })).stdout;
    assert.deepEqual((await report('text')).match(/^a\.jsonl:\d/gm), ['a.jsonl:2', 'a.jsonl:4']);
    assert.deepEqual((await report('csv')).match(/^a\.jsonl,\d/gm), ['a.jsonl,2', 'a.jsonl,4']);
    assert.deepEqual(
      JSON.parse(await report('sarif')).runs[0].results.map(
        ({ locations }) => locations[0].physicalLocation.region.startLine,
      ),
      [2, 4],
    );
  });
});

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exitCodeOf } from '../src/cli/commands/scan';
import { VERDICTS } from '../src/core/review';
import { Random } from '../src/core/statistics/random';
import { TASKS } from '../src/core/tasks';
import { outcomesIn } from '../src/core/totals';
import { passOver } from '../src/operations/audit';
import { findDataset } from '../src/operations/dataset';
import { exportDataset } from '../src/operations/export';
import { Engine } from '../src/scan/engine/engine';
import { NO_CACHE } from '../src/store/result-cache';
import { delivery } from './support/deliveries';
import { folderWith, parseJsonl, ROOT, toJsonl } from './support/files';
import { languageClient, uriOf } from './support/language-client';
import { fakeScan, reportOf } from './support/scans';

const RUNS = Number(process.env.FUZZ_RUNS ?? 3);
const SYSTEM = 'You are the careful assistant of a small shop.';

/** A row of each task, from two texts of its own. */
const SHAPES = {
  classification: (text, _, label) => ({ text, label }),
  document: (text) => ({ text }),
  pair: (hypothesis, premise, label) => ({ premise, hypothesis, label }),
  'question-answering': (question, answer) => ({ context: SYSTEM, question, answer }),
  'multiple-choice': (question, choice) => ({ question, choices: [choice, 'None of these'], answer: 0 }),
  instruction: (instruction, output) => ({ instruction, input: '', output }),
  prompt: (instruction, input) => ({ instruction, input }),
  chat: (question, answer) => ({
    messages: Object.entries({ system: SYSTEM, user: question, assistant: answer }).map(([role, content]) => ({
      role,
      content,
    })),
  }),
  preference: (prompt, chosen) => ({ prompt, chosen, rejected: 'I cannot say.' }),
};

/** Rows with odd characters, disguises, missing parts, copies of each kind and leaks, in any mixture. */
function filesOf(shape, random: Random) {
  const texts = delivery(60, random.below(1e6)).map(({ text }) => text);
  const spoilt = (text: string) =>
    random.pick([text, text, text, text, text, `${text} hid\u200bden`, `${text} r3fund`, '']);
  const train = [[texts[0], texts[1], 'a']];
  for (let at = 2; at < 40; at += 2) {
    const [first, second, label] = random.pick(train);
    const fresh = [spoilt(texts[at]), spoilt(texts[at + 1]), random.pick(['a', 'b'])];
    train.push(
      random.pick([fresh, fresh, fresh, [first, second, label], [first, second, 'c'], [`${first} too`, second, label]]),
    );
  }
  const test = [random.pick(train), random.pick(train), [texts[50], texts[51], 'a']].filter((row) =>
    row.every(Boolean),
  );
  const fileOf = (rows, prefix: string) =>
    toJsonl(rows.map((row, index) => ({ id: prefix + index, ...shape(...row) })));
  return { 'data/train.jsonl': fileOf(train, 'r'), 'data/test.jsonl': fileOf(test, 't') };
}

describe('the exit code, the export, the report and the desk', () => {
  it('are tried on every task', () =>
    assert.deepEqual(Object.keys(SHAPES).sort(), TASKS.map(({ name }) => name).sort()));

  for (const [task, shape] of Object.entries(SHAPES)) {
    for (let seed = 0; seed < RUNS; seed++) {
      it(`agree for any verdicts on ${task}, with seed ${seed}`, async () => {
        const random = new Random(seed * 100 + task.length);
        const files = filesOf(shape, random);
        const root = folderWith(files);
        const [data, kept, quarantine] = ['data', 'kept', 'held'].map((name) => join(root, name));
        const editor = await languageClient({
          folders: [root],
          storage: folderWith(),
          noCache: true,
          options: { detector: 'characters' },
        });
        try {
          await editor.request('scan', { paths: [data], against: [] });
          await judgeAtRandom(editor, random);
          // What is found later must meet the verdicts in the same way everywhere.
          const late = random.pick(parseJsonl(files['data/train.jsonl']));
          writeFileSync(join(data, 'test.jsonl'), (files['data/test.jsonl'] += toJsonl([{ ...late, id: 'late' }])));
          await editor.request('scan', { paths: [data] });
          await judgeAtRandom(editor, random);

          const { context } = await fakeScan(data, { detector: 'characters' });
          context.engine = new Engine({
            installation: join(ROOT, 'dist'),
            cache: NO_CACHE,
            observer: context.observer,
            env: {},
          });
          const found = await findDataset({ method: 'audit', paths: [data], skip: ['rephrased-leak'] }, {}, context);
          const scan = await passOver(found, context);
          const lines = parseJsonl(await reportOf({ scan, context }, 'jsonl'));
          const [passages, summary] = [lines.filter(({ type }) => type === 'passage'), lines.at(-1)];
          await exportDataset(found, () => passOver(found, context), { kept, quarantine }, context);
          assert.equal(summary.task, task);

          for (const name of ['train.jsonl', 'test.jsonl']) {
            const rows = parseJsonl(files[`data/${name}`]);
            const isKept = ({ id }) =>
              passages.filter((passage) => passage.id === id).map(({ outcome }) => outcome === 'keep');
            const written = [kept, quarantine].map((side) => readFileSync(join(side, name), 'utf8'));
            assert.deepEqual(written, [
              toJsonl(rows.filter((row) => isKept(row).includes(true))),
              toJsonl(rows.filter((row) => isKept(row).includes(false))),
            ]);
            assert.equal(parseJsonl(written.join('')).length, rows.length);
            const { overview } = await editor.page({ uri: uriOf(join(data, name)) });
            assert.equal(outcomesIn(overview).keep, parseJsonl(written[0]).length);
          }

          const causes = passages.map(({ cause }) => cause);
          const isFaulty = causes.some((cause) => cause === 'flagged' || cause?.startsWith('judged'));
          assert.equal(exitCodeOf(scan.tally.totals), isFaulty ? 1 : causes.includes('unchecked') ? 3 : 0);

          const { overview, lines: queue } = await editor.page();
          const { total, ...counts } = summary.examples;
          assert.deepEqual(
            [overview.counts, outcomesIn(overview), overview.causes],
            [counts, summary.outcomes, scan.tally.totals.causes],
          );
          assert.equal(total, parseJsonl(Object.values(files).join('')).length);
          for (const { place, review } of queue) {
            const [, name, line] = /^(\S+), line (\d+)/.exec(place);
            const reported = passages.find((passage) => passage.file.endsWith(name) && passage.line === Number(line));
            assert.equal(reported.verdict, review?.verdict, place);
          }
        } finally {
          editor.stop();
        }
      });
    }
  }
});

/** On findings, clear rows, unchecked rows and patterns, with removals and undos among them. */
async function judgeAtRandom(editor, random: Random) {
  for (let turn = 0; turn < 8; turn++) {
    const view = random.pick([{}, {}, {}, { show: 'spotCheck' }, { show: 'unchecked' }, { groupBy: 'pattern' }]);
    const { length, reason } = await editor.page(view);
    assert.equal(reason, undefined);
    const { line, panelText, row } = (await editor.page(view, { position: random.below(length || 1) })).chosen ?? {};
    const verdict = random.pick([...VERDICTS, 'fine', 'fine', null]);
    const query = { show: 'findings', ...view };
    if (line?.kind === 'group') await editor.request('judge', { target: { query, group: line.name }, verdict });
    else if (panelText) await editor.request('judge', { target: { ...panelText, rules: row.rules }, verdict });
    if (random.below(8) === 0) await editor.request('undo', {});
  }
}

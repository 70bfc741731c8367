import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { filled } from '../fixtures/models/expected.json';
import { assertMatchesReference } from '../support/assertions';
import { cli, scan, startCli, TINY } from '../support/cli';
import { folderWith, parseJsonl, reference, tinyModel, toJsonl } from '../support/files';
import { inferenceProcessesUnder } from '../support/processes';
import { until } from '../support/waiting';

const ROW = '{"text": "The film was a joy."}\n';
const scanRows = (rows: string, ...args: string[]) => scan(['-', ...TINY, ...args], { input: rows });

describe('rtd-guard scan', () => {
  it('gives what PyTorch gives, with an ELECTRA checkpoint', async () => {
    const expected = reference('electra');
    assertMatchesReference((await scanRows(toJsonl(expected))).passages, expected);
  });

  it('writes the documented fields, with code points in the text and UTF-16 columns in the source', async () => {
    const line = '{"id": 9007199254740993, "label": 1, "text": "😀 \\u00e9 joy"}';
    const cwd = folderWith({ 'a.jsonl': `\n${line}\n{"text": oops}\n` });
    const {
      passages: [passage, broken],
      summary,
    } = await scan(['a.jsonl', ...TINY, '--threshold=-1'], { cwd });
    const { score, before, after, tokens, reason, signals, ...rest } = passage;
    const spans = tokens.map(({ text, start, end }) => ({ text, start, end }));
    assert.deepEqual(signals, [{ rule: 'substitution', severity: 'error', message: reason, spans, related: [] }]);
    assert.match(reason, /“joy”.* swapped in\. The classifier .* with 3 words masked/);
    assert.deepEqual(rest, {
      type: 'passage',
      file: 'a.jsonl',
      row: 1,
      line: 2,
      field: 'text',
      id: '9007199254740993',
      label: '1',
      status: 'flagged',
      part: 'text',
      outcome: 'quarantine',
      cause: 'flagged',
      detector: 'rtd-guard',
      threshold: -1,
      calibration: 'manual',
      text: '😀 é joy',
      maskedText: '[MASK] [MASK] [MASK]',
    });
    assert.equal(score, (before.probabilities[before.label] - after.probabilities[before.label]) ** 2);
    assert.deepEqual(
      tokens.map(({ text, start, end, column }) => [text, start, end, column - 1]),
      [
        ['😀', 0, 1, line.indexOf('😀')],
        ['é', 2, 3, line.indexOf('\\u')],
        ['joy', 4, 7, line.indexOf('joy')],
      ],
    );
    assert.deepEqual(broken, {
      type: 'passage',
      file: 'a.jsonl',
      row: 2,
      line: 3,
      status: 'unchecked',
      part: 'text',
      outcome: 'unchecked',
      cause: 'unchecked',
      reason: 'invalid JSON at column 10',
    });
    const { victim, discriminator, seconds, ...counts } = summary;
    assert.deepEqual(counts, {
      type: 'summary',
      version: 1,
      passages: 2,
      flagged: 1,
      clear: 0,
      unchecked: 1,
      task: 'classification',
      examples: { total: 2, flagged: 1, clear: 0, unchecked: 1 },
      outcomes: { keep: 0, quarantine: 1, unchecked: 1 },
      corrected: 0,
      rules: { characters: 0, injection: 0, sensitive: 0, substitution: 1 },
      detector: 'rtd-guard',
      calibration: 'manual',
      cached: 0,
      victimQueries: 2,
      skipped: 0,
      device: 'cpu',
      precision: 'float32',
      settings: 'top 5, replace by [MASK]',
      signals: { substitution: 1 },
    });
    assert.match(`${victim} ${discriminator} ${seconds}`, /bert-classifier@\w+ .*electra-legacy@\w+ [\d.]+$/);
  });

  it('exits 0 when clear, 1 when flagged, and else 3 when unchecked', async () => {
    const codeOf = async (rows: string, threshold: number) => (await scanRows(rows, `--threshold=${threshold}`)).code;
    assert.deepEqual(
      [await codeOf(ROW, 1), await codeOf(`${ROW}x`, -1), await codeOf(`${ROW}x`, 1), await codeOf('x', 1)],
      [0, 1, 3, 3],
    );
  });

  it('has the four interventions', async () => {
    const masked = async (...args: string[]) =>
      (await scanRows(ROW, '--top-k', '6', '--intervention', ...args)).passages[0].maskedText;
    assert.equal(
      await masked('mask', '--victim', tinyModel('roberta-classifier')),
      '<mask> <mask> <mask> <mask> <mask><mask>',
    );
    assert.equal(await masked('unknown', '--victim', tinyModel('albert-onnx')), '[UNK] [UNK] [UNK] [UNK] [UNK][UNK]');
    assert.equal(await masked('delete'), '');
    assert.equal(await masked('fill', '--filler', tinyModel('electra-generator')), filled);
  });

  it('checks all of a text that is longer than the models read', async () => {
    const text = 'The film was a joy. '.repeat(100).trim();
    const {
      passages: [passage],
      summary,
    } = await scanRows(toJsonl([{ text }]));
    assert.ok(passage.windows >= 600 / 62 && summary.victimQueries === 2 * passage.windows);
    assert.equal(
      passage.maskedText,
      passage.tokens.reduceRight((rest, { start, end }) => `${rest.slice(0, start)}[MASK]${rest.slice(end)}`, text),
    );
  });

  it('takes a flag over rtd-guard.json', async () => {
    const configuration = {
      victim: tinyModel('bert-classifier'),
      discriminator: tinyModel('electra-zip'),
      topK: 1,
      threshold: 0.7,
    };
    const cwd = folderWith({ 'rtd-guard.json': JSON.stringify(configuration), 'deep/a.jsonl': ROW });
    const [{ tokens, threshold }] = (await scan(['deep', '--top-k', '2'], { cwd })).passages;
    assert.deepEqual([tokens.length, threshold], [2, 0.7]);
  });

  it('spends no query on a rescan or a new threshold, but does on another k', async () => {
    const cache = ['--cache-dir', folderWith()];
    const cost = async (...args: string[]) => {
      const { summary } = await scanRows(ROW, ...cache, ...args);
      return [summary.cached, summary.victimQueries];
    };
    assert.deepEqual(
      [await cost(), await cost('--threshold', '0.5'), await cost('--top-k', '1')],
      [
        [0, 2],
        [1, 0],
        [0, 2],
      ],
    );
  });

  it('prints hostile text inertly, and names the models', async () => {
    const input = toJsonl([{ id: 'a\nb', text: 'joy \x1b[2J\u202e film' }]);
    const { stdout } = await cli(['scan', '-', ...TINY, '--no-cache', '--threshold=-1'], { input });
    assert.match(
      stdout,
      /^-:1:\d+: flagged: .*id a\\u000ab\n {2}text +joy \\u001b\[2J⟨U\+202E⟩ film\n[^]*classifier .*bert-classifier@.*\ndiscriminator .*electra-legacy@/,
    );
  });

  it('writes --output whole or not at all, and never over an input', async () => {
    const cwd = folderWith({ 'a.jsonl': ROW });
    await scan(['a.jsonl', ...TINY, '--output', 'report.jsonl'], { cwd });
    assert.deepEqual(
      parseJsonl(readFileSync(join(cwd, 'report.jsonl'), 'utf8')).map(({ type }) => type),
      ['passage', 'summary'],
    );
    assert.match((await scan(['.', ...TINY, '--output', 'a.jsonl'], { cwd })).stderr, /one of the files to read/);
    await scan(['a.jsonl', ...TINY, '--victim', '.', '--output', 'failed.jsonl'], { cwd });
    assert.deepEqual(
      [readdirSync(cwd), readFileSync(join(cwd, 'a.jsonl'), 'utf8')],
      [['a.jsonl', 'report.jsonl'], ROW],
    );
  });

  it('loses no row when the inference process is killed', async function () {
    if (process.platform === 'win32') this.skip();
    const input = toJsonl(Array.from({ length: 6000 }, (_, index) => ({ text: `the film was ${index}` })));
    const { child, output, ended } = startCli(['scan', '-', ...TINY, '--no-cache', '--all', '--threshold', '1'], {
      input,
    });
    await until('the first finding', () => output.stdout);
    process.kill(inferenceProcessesUnder(child.pid!)[0], 'SIGKILL');
    const { code, stdout, stderr } = await ended;
    assert.match(stderr, /warning: The inference process stopped \(SIGKILL\)/);
    assert.match(stdout, /6,000 rows: 0 flagged, 6,000 clear, 0 unchecked/);
    assert.equal(code, 0);
  });

  describe('exits 2, with the cause, for', () => {
    const cwd = folderWith({ 'a.jsonl': ROW, 'empty.jsonl': '\n', 'a.xyz': '<t>a fine film</t>', 'code/main.py': '' });
    const cases = {
      'a missing file': [['missing.jsonl'], /Cannot read missing\.jsonl: there is no such file/],
      'an unknown format': [['a.xyz'], /format is not supported/],
      'a file without rows': [['empty.jsonl'], /Found no text.*no row or paragraph/],
      'a folder without text': [['code'], /Found no text/],
      'a mistyped field': [['a.jsonl', '--field', 'txet'], /no row has the field "txet".*"text"/],
      'a bad number': [['a.jsonl', '--top-k', 'many'], /--top-k: .*expected number/],
      'an unknown choice': [['a.jsonl', '--intervention', 'smudge'], /mask, unknown, delete, fill/],
      'a classifier that does not classify': [
        ['a.jsonl', '--victim', tinyModel('bert-masked')],
        /no classification head/,
      ],
    };
    for (const [title, [args, message]] of Object.entries(cases)) {
      it(title, async () => {
        const { code, stderr, summary } = await scan([...TINY, ...args], { cwd });
        assert.match(stderr, message);
        assert.deepEqual([code, summary], [2, undefined]);
      });
    }
  });
});

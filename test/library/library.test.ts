import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { DEFAULT_VICTIM } from '../../src/core/options';
import { assertClose } from '../support/assertions';
import { scan as scanFile, TINY } from '../support/cli';
import { folderWith, ROOT, SAMPLE, tinyModel, toJsonl } from '../support/files';
import { badness, mockServer, status, teiRoutes } from '../support/mock-victim';

const { scan, close } = createRequire(__filename)('../../dist/library.js');

const MODELS = {
  detector: 'rtd-guard',
  discriminator: tinyModel('electra-legacy'),
  victim: tinyModel('bert-classifier'),
};
const TEXT = 'the film 🙂 was a dull joy';
const byLength = (text: string) => ({ good: 1 - badness(text), bad: badness(text) });

/** A project that has the package, as npm would link it. */
function projectWith(files: Record<string, string>): string {
  const project = folderWith({ ...files, 'node_modules/.keep': '' });
  symlinkSync(ROOT, join(project, 'node_modules/rtd-guard'), 'junction');
  return project;
}

describe('the library', () => {
  after(() => close());

  it('finds what the command line does, and calls no blank text clear', async () => {
    const { passages } = await scanFile(['-', ...TINY], { input: toJsonl([{ text: TEXT }]) });
    const [finding, blank, odd] = await scan([TEXT, ' ', 'a z\u200bero'], MODELS);
    assertClose([finding.score], [passages[0].score], 1e-6);
    assert.equal(finding.maskedText, passages[0].maskedText);
    assert.deepEqual(
      finding.tokens.map(({ start, end }) => TEXT.slice(start, end)),
      passages[0].tokens.map(({ text }) => text),
    );
    assert.deepEqual([blank.status, odd.status, odd.signals[0].rule], ['unchecked', 'flagged', 'characters']);
  });

  it("asks a caller's victim twice, with its mask, and never past its length", async () => {
    const asked: string[] = [];
    const victim = {
      maskToken: '<mask>',
      maxLength: 40,
      predict: (texts) => (asked.push(...texts), texts.map(byLength)),
    };
    const [{ before, after, maskedText }] = await scan([TEXT], { ...MODELS, victim });
    assert.deepEqual(
      [asked, before.probabilities, after.probabilities],
      [[TEXT, maskedText], byLength(TEXT), byLength(maskedText)],
    );
    assert.match(maskedText, /<mask>/);
    const [long] = await scan(['a dull joy '.repeat(18)], { ...MODELS, victim });
    assert.ok(long.overall && asked.every((text) => text.split(' ').length < 40));
  });

  it('leaves a text unchecked for a bad answer, and fails for a bad list or a bad option', async () => {
    const having = (predict) => ({ detector: 'confidence', victim: { predict } });
    const answers = { logits: { good: 3, bad: -1 }, other: { yes: 0.5, no: 0.5 } };
    const findings = await scan(
      ['a', 'logits', 'other', 'bbb'],
      having((texts) => texts.map((text) => answers[text] ?? byLength(text))),
    );
    assert.deepEqual(
      findings.map(({ status }) => status),
      ['clear', 'unchecked', 'unchecked', 'clear'],
    );
    await assert.rejects(
      scan(
        ['a'],
        having(() => []),
      ),
      /one result for each/,
    );
    await assert.rejects(
      scan(
        ['a'],
        having(() => Promise.reject(new Error('Down.'))),
      ),
      /Down/,
    );
    await assert.rejects(scan(['a'], { detector: 'rtd' }), /The option detector: .*"rtd-plus"/);
    await assert.rejects(scan(['a'], { treshold: 1 }), /treshold: there is no such option/);
    await assert.rejects(scan('a'), /list of strings/);
  });

  it("runs a caller's detector", async () => {
    const detector = {
      name: 'length',
      threshold: 3,
      score: (texts) => texts.map((text) => (text === '?' ? NaN : text.length)),
    };
    const findings = await scan(['ab', 'abcd', '?'], { detector });
    assert.deepEqual(
      findings.map(({ status }) => status),
      ['clear', 'flagged', 'unchecked'],
    );
    assert.equal((await scan(['abcd'], { detector, threshold: 9 }))[0].status, 'clear');
  });

  it('connects again to a server that was down', async () => {
    const server = await mockServer(teiRoutes());
    const options = { detector: 'confidence', victim: server.url, protocol: 'tei', retries: 0 };
    await scan([TEXT], options);
    server.routes['POST /predict'] = () => status(503);
    await assert.rejects(scan([TEXT], options), /stays unavailable/);
    Object.assign(server.routes, teiRoutes());
    assert.notEqual((await scan([TEXT], options))[0].status, 'unchecked');
  });

  it('is imported by name, has types that need no other package, and lets the process end', () => {
    const source = `import { type Detector, scan, type Victim } from 'rtd-guard';
      export const own: [Victim, Detector] = [{ predict: () => [{ a: 1 }] }, { name: '', threshold: 0, score: () => [0] }];
      const [finding] = await scan(['a joy'], ${JSON.stringify(MODELS)});
      // @ts-expect-error An unchecked text has no score.
      finding.score;
      console.log(finding.status !== 'unchecked' && typeof finding.score);`;
    const cwd = projectWith({ 'main.mts': source });
    const run = (...args: string[]) => execFileSync(process.execPath, args, { cwd, encoding: 'utf8', timeout: 50_000 });
    run(require.resolve('typescript/bin/tsc'), '--strict', '--module', 'nodenext', 'main.mts');
    assert.equal(run('main.mjs').trim(), 'number');
  });

  it("guards the example's service @real", async function () {
    this.timeout(30 * 60_000);
    const cwd = projectWith({});
    buildSync({ entryPoints: [join(ROOT, 'examples/guarded-service.ts')], outfile: join(cwd, 'service.mjs') });
    const service = spawn(process.execPath, ['service.mjs', DEFAULT_VICTIM, '0'], { cwd });
    try {
      const [url] = /http\S+/.exec(
        String((await Promise.race([once(service.stdout, 'data'), once(service, 'exit')]))[0]),
      );
      const post = async (body: string) => {
        const response = await fetch(url, { method: 'POST', body });
        return { status: response.status, ...(await response.json()) };
      };
      const [attack] = (await scanFile([SAMPLE])).passages.filter((passage) => passage.status === 'flagged');
      const replies = await Promise.all(['A warm and funny film.', attack.text, '', 'a'.repeat(30_000)].map(post));
      assert.deepEqual(
        replies.map((reply) => [reply.status, reply.label ?? reply.refused]),
        [
          [200, 'POSITIVE'],
          [422, 'flagged'],
          [422, 'unchecked'],
          [413, undefined],
        ],
      );
    } finally {
      service.kill();
    }
  });
});

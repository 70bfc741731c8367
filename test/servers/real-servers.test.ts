import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { assertClose } from '../support/assertions';
import { scan } from '../support/cli';
import { reference, SAMPLE, toJsonl } from '../support/files';
import { startLlamaCpp, startMlflow, startMlServer } from './support/servers';

const DISTILBERT = ['--detector', 'rtd-guard', '--discriminator', 'distilbert/distilbert-base-uncased'];

describe('real model servers', () => {
  const input = toJsonl([...reference('distilbert'), { text: '123' }]);
  let local;
  before(async () => (local = await scan(['-', ...DISTILBERT], { input })));

  for (const [title, start, protocol] of [
    ['MLServer', startMlServer, 'open-inference'],
    ['MLflow', startMlflow, 'mlflow'],
  ] as const) {
    describe(title, () => {
      let server;
      const remote = (rows: string, ...args: string[]) =>
        scan(['-', ...DISTILBERT, '--victim', server.url, '--protocol', protocol, ...args], { input: rows });
      before(async () => (server = await start()));
      after(() => server?.stop());

      it('gives the local scores within 1e-3', async () => {
        const { passages, stderr } = await remote(input);
        const outcomes = (list) => list.map(({ status, maskedText }) => [status, maskedText]);
        assert.deepEqual(outcomes(passages), outcomes(local.passages), stderr);
        const numbers = (list) =>
          list.flatMap(({ score, before, after }) => [
            score,
            before.probabilities.POSITIVE,
            after.probabilities.POSITIVE,
          ]);
        assertClose(numbers(passages), numbers(local.passages), 1e-3);
      });

      it('answers for a lone number, and for text beyond its length limit', async () => {
        assert.equal((await remote('{"text": "123"}', '--intervention', 'delete')).summary.unchecked, 0);
        const { passages } = await remote(toJsonl([{ text: 'It is a fine day in the old town. '.repeat(80) }]));
        assert.ok(passages[0].windows >= 2);
      });
    });
  }

  it('llama.cpp answers for chat', async () => {
    const server = await startLlamaCpp();
    try {
      const rows = readFileSync(SAMPLE, 'utf8').split('\n').slice(0, 4).join('\n');
      const { passages, summary, stderr } = await scan(
        ['-', ...DISTILBERT, '--victim', server.url, '--protocol', 'chat', '--labels', 'negative,positive'],
        { input: rows },
      );
      assert.equal(summary?.unchecked, 0, stderr);
      assertClose(
        passages.map(({ before }) => before.probabilities.negative + before.probabilities.positive),
        [1, 1, 1, 1],
      );
      assert.equal(new Set(passages.map(({ before }) => before.probabilities.negative)).size, 4);
    } finally {
      server.stop();
    }
  });
});

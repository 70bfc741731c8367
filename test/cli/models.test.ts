import assert from 'node:assert/strict';
import { DEFAULT_VICTIM } from '../../src/core/options';
import { cli, scan } from '../support/cli';
import { tinyModel } from '../support/files';
import { COMMIT, mockHub } from '../support/mock-hub';

const PAPER = ['--detector', 'rtd-guard'];

describe('rtd-guard models', () => {
  let hub;
  const input = '{"text": "The film was a joy."}';
  beforeEach(async () => {
    hub = await mockHub({
      [DEFAULT_VICTIM]: tinyModel('distilbert-classifier'),
      'google/electra-small-discriminator': tinyModel('electra-legacy'),
      'google/electra-small-generator': tinyModel('electra-generator'),
      'distilbert/distilbert-base-uncased': tinyModel('distilbert-masked'),
    });
  });
  afterEach(() => hub.close());

  it("pulls all that a scan needs offline, with ELECTRA's generator for fill", async () => {
    const { env } = hub;
    assert.equal((await cli(['models', 'pull', ...PAPER, '--intervention', 'fill'], { env })).code, 0);
    hub.close();
    const { summary, stderr } = await scan(['-', ...PAPER, '--intervention', 'fill'], { env, input });
    assert.deepEqual([summary.unchecked, summary.discriminator], [0, `google/electra-small-discriminator@${COMMIT}`]);
    assert.match(stderr, /only a demonstration/);
    assert.match(
      (await cli(['models', 'list'], { env })).stdout,
      /electra-small-generator +filler +on disk, 1 MB, commit c0ffee0\n.*base-uncased .*not downloaded/,
    );
  });

  it("shows a refusal, and turns to the builtin head, which fits only RoBERTa's real weights", async () => {
    const { env } = hub;
    hub.models['google/electra-small-discriminator'] = 403;
    hub.models['FacebookAI/roberta-base'] = tinyModel('roberta-masked');
    assert.match(
      (await scan(['-', ...PAPER], { env, input })).stderr,
      /so builtin stands in[^]*builtin@\w+: .*other weights than it was fitted on/,
    );
    assert.match((await cli(['models', 'list'], { env })).stdout, /electra-small-discriminator .*refused \(.*403\)/);
  });

  it('downloads nothing for the characters detector', async () => {
    const { passages, summary } = await scan(['-', '--detector', 'characters'], {
      env: hub.env,
      input: `${input}\n{"text": "😀 j\\u200by"}`,
    });
    assert.deepEqual(
      [passages.map(({ signals }) => signals[0]?.rule), summary.victim, hub.requests],
      [[undefined, 'characters'], null, []],
    );
    assert.deepEqual(passages[1].characters, [
      { text: '\u200b', start: 3, end: 4, line: 2, column: 15, type: 'invisible', codePoint: 'U+200B' },
    ]);
  });

  it('does not call a discriminator working when it misses the swapped word', async () => {
    assert.match((await cli(['check', ...PAPER], { env: hub.env })).stdout, /known swap +doubtful/);
  });
});

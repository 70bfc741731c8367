import assert from 'node:assert/strict';
import { DEFAULT_VICTIM } from '../../src/core/options';
import { cli, scan } from '../support/cli';
import { tinyModel } from '../support/files';
import { COMMIT, mockHub } from '../support/mock-hub';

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
    assert.equal((await cli(['models', 'pull', '--intervention', 'fill'], { env })).code, 0);
    hub.close();
    const { summary, stderr } = await scan(['-', '--intervention', 'fill'], { env, input });
    assert.deepEqual([summary.unchecked, summary.discriminator], [0, `google/electra-small-discriminator@${COMMIT}`]);
    assert.match(stderr, /only a demonstration/);
    assert.match(
      (await cli(['models', 'list'], { env })).stdout,
      /electra-small-generator +filler +on disk, 1 MB, commit c0ffee0\n.*base-uncased .*not downloaded/,
    );
  });

  it('shows a refusal, and the report names the stand-in', async () => {
    const { env } = hub;
    hub.models['google/electra-small-discriminator'] = 403;
    assert.equal(
      (await scan(['-'], { env, input })).summary.discriminator,
      `distilbert/distilbert-base-uncased@${COMMIT}`,
    );
    assert.match((await cli(['models', 'list'], { env })).stdout, /electra-small-discriminator .*refused \(.*403\)/);
  });

  it('does not call a discriminator working when it misses the swapped word', async () => {
    assert.match((await cli(['check'], { env: hub.env })).stdout, /known swap +doubtful/);
  });
});

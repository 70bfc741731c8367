import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { passOver } from '../../src/operations/audit';
import { findDataset } from '../../src/operations/dataset';
import { Engine } from '../../src/scan/engine/engine';
import { DiskCache } from '../../src/store/disk-cache';
import { largeDelivery } from '../support/deliveries';
import { NEVER } from '../support/fakes';
import { folderWith, ROOT, tinyModel, toJsonl } from '../support/files';
import { fakeScan, fileWith } from '../support/scans';

describe('the early pass of an audit', () => {
  it('gives what the detector has found by then, and never waits for a turn with the models', async () => {
    const { rows } = largeDelivery();
    const file = fileWith('a.jsonl', toJsonl(rows));
    const options = { detector: 'confidence', victim: tinyModel('bert-classifier'), threshold: 1000 };
    const { context: fakes } = await fakeScan(file, options);
    const cache = new DiskCache({ cacheDir: folderWith() }, fakes.observer);
    const engine = new Engine({ installation: join(ROOT, 'dist'), cache, observer: fakes.observer, env: {} });
    let turns = 0;
    const context = { ...fakes, engine, schedule: (work) => (turns++, work()) };
    try {
      let early;
      const found = await findDataset({ method: 'audit', paths: [file], check: ['substitution'] }, {}, context);
      const scan = await passOver(found, context, { onEarly: async (pass) => void (early = pass) });
      const clearSoFar = async () => {
        const [pass, before] = [early(), turns];
        await Readable.from(pass.run(NEVER)).toArray();
        assert.equal(turns, before);
        return pass.tally.counts.clear;
      };
      assert.equal(await clearSoFar(), 0);
      await Readable.from(scan.run(NEVER)).toArray();
      assert.equal(await clearSoFar(), rows.length);
    } finally {
      engine.close();
    }
  });
});

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DiskCache } from '../../src/store/result-cache';
import { recorder } from '../support/fakes';
import { folderWith } from '../support/files';

describe('the result cache', () => {
  const results = new Map([['text', { score: 0.625 }]]);
  let folder, file;
  const use = (work, mostBytes?: number) => {
    const cache = new DiskCache(folder, recorder(), mostBytes);
    try {
      return work(cache);
    } finally {
      cache.close();
    }
  };
  const recalled = (identity = 'detector') => use((cache) => cache.recall(identity, ['text', 'other']));
  const store = () => use((cache) => cache.store('detector', results));
  beforeEach(() => {
    folder = folderWith();
    file = join(folder, 'evidence-2.sqlite');
    store();
  });

  it('keeps evidence by detector and text', () => {
    assert.deepEqual(recalled(), results);
    assert.equal(recalled('another').size, 0);
  });

  it('serves nothing that was altered on disk', () => {
    writeFileSync(file, readFileSync(file, 'latin1').replace('0.625', '0.025'), 'latin1');
    assert.equal(recalled().size, 0);
  });

  it('starts afresh when it is damaged', () => {
    writeFileSync(file, 'garbage'.repeat(999));
    assert.equal(recalled().size, 0);
    store();
    assert.deepEqual(recalled(), results);
  });

  it('outlives the lock of a killed process', () => {
    mkdirSync(`${file}.lock`);
    utimesSync(`${file}.lock`, 1, 1);
    assert.deepEqual(recalled(), results);
  });

  it('costs only time when it cannot be written', () => {
    folder = join(file, 'below-a-file');
    store();
    assert.equal(recalled().size, 0);
  });

  it('drops its oldest entries to stay near its cap', () => {
    use((cache) => {
      for (let index = 0; index < 400; index++) {
        cache.store('detector', new Map([[`text ${index}`, { maskedText: 'x'.repeat(1000) }]]));
      }
      assert.deepEqual([...cache.recall('detector', ['text 0', 'text 399']).keys()], ['text 399']);
    }, 100_000);
    assert.ok(statSync(file).size < 150_000);
  });
});

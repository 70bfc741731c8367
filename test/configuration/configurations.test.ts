import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Choices } from '../../src/configuration/choices';
import { Configurations } from '../../src/configuration/configurations';
import { recorder } from '../support/fakes';
import { folderWith, ROOT } from '../support/files';

describe('rtd-guard.json', () => {
  const load = (content: string, observer = recorder(), isTrusted = true) =>
    new Configurations(observer, { isTrusted }).above(folderWith({ 'rtd-guard.json': content }))[0];

  it('of version 1 opens whole, found from a folder below, with paths taken from its own', () => {
    const root = folderWith({
      'rtd-guard.json': readFileSync(join(ROOT, 'test/fixtures/stored/rtd-guard-1.json')),
      'a/b/data.jsonl': '',
      'models/mine/config.json': '',
    });
    assert.deepEqual(new Configurations(recorder()).above(join(root, 'a/b'))[0], {
      file: join(root, 'rtd-guard.json'),
      options: {
        victim: join(root, 'models/mine'),
        discriminator: 'google/electra-base-discriminator',
        filler: 'auto',
        detector: 'rtd-guard',
        threshold: 0.2,
        topK: 3,
        intervention: 'delete',
        field: ['review.body'],
        idField: 'key',
        labelField: 'stars',
        threads: 2,
      },
      inherits: false,
      files: {},
      datasets: [],
      run: { format: 'jsonl', all: true, noCache: true },
    });
  });

  it('opens a calibration of version 1 whole', () => {
    const stored = readFileSync(join(ROOT, 'test/fixtures/stored/calibration-1.json'), 'utf8');
    assert.deepEqual(load(stored).options.calibration, JSON.parse(stored).calibration);
    assert.throws(
      () => load(stored.replace('"version": 1,\n    "threshold"', '"version": 2, "threshold"')),
      /"calibration.version".*update RTD-Guard/,
    );
  });

  it('gives a file its own fields, by path or glob, and saves them beside the other keys and comments', () => {
    const root = folderWith({ 'rtd-guard.json': readFileSync(join(ROOT, 'test/fixtures/stored/files-1.json')) });
    const configurations = new Configurations(recorder());
    const optionsFor = (path: string) => configurations.optionsFor(join(root, path));
    assert.deepEqual(['a.csv', 'chats/a.jsonl', 'nli.tsv'].map(optionsFor), [
      { field: ['body'], labelMap: { 1: 'NEGATIVE', 5: '1' } },
      { field: ['messages[].content'], roles: ['user'], labelMap: { 1: 'NEGATIVE', 5: '1' } },
      {
        field: ['premise'],
        pairField: 'hypothesis',
        idField: '-',
        encoding: 'windows-1251',
        labelMap: { 1: 'NEGATIVE', 5: '1' },
      },
    ]);
    new Choices(configurations).save([join(root, 'chats/[a].jsonl')], { field: ['title'] });
    assert.deepEqual(
      ['chats/[a].jsonl', 'chats/a.jsonl'].map((path) => optionsFor(path).field),
      [['title'], ['messages[].content']],
    );
    assert.match(readFileSync(join(root, 'rtd-guard.json'), 'utf8'), /Stars/);
  });

  it('names the file and the fault', () => {
    assert.throws(() => load('{"treshold": 1}'), /rtd-guard\.json: "treshold": there is no such option/);
    assert.throws(() => load('{"topK": 0}'), /"topK": Too small/);
    assert.throws(() => load('{\n"topK" 1}'), /invalid JSON on line 2/);
    assert.throws(() => load('{"version": 3}'), /update RTD-Guard/);
  });

  it('cannot name a place to write', () => {
    const observer = recorder();
    assert.deepEqual(load('{"output": "x", "cacheDir": "y", "topK": 2}', observer).options, { topK: 2 });
    assert.equal(observer.notices.length, 2);
  });

  it('means nothing in an untrusted workspace, where nothing is saved in it', () => {
    const observer = recorder();
    assert.equal(load('{"detector": "characters", "threshold": 99, "field": "id"}', observer, false), undefined);
    assert.match(observer.notices[0].message, /is ignored, because the workspace is not trusted/);
    const choices = new Choices(new Configurations(observer, { isTrusted: false }));
    assert.throws(() => choices.saveForAll(folderWith(), { topK: 2 }), /until you trust this workspace/);
  });
});

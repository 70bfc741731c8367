import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Choices } from '../../src/configuration/choices';
import { Configurations } from '../../src/configuration/configurations';
import { resolveOptions } from '../../src/core/options';
import { recorder } from '../support/fakes';
import { folderWith, ROOT } from '../support/files';

const stored = (name: string) => readFileSync(join(ROOT, 'test/fixtures/stored', name), 'utf8');
const { calibration } = JSON.parse(stored('calibration-1.json'));

function projectOf(files: Record<string, string | object>) {
  const asText = ([name, content]) => [name, typeof content === 'string' ? content : JSON.stringify(content)];
  const root = folderWith({
    'data/a.csv': '',
    'data/b.csv': '',
    'other/c.csv': '',
    ...Object.fromEntries(Object.entries(files).map(asText)),
  });
  const configurations = new Configurations(recorder());
  const path = (name: string) => join(root, name);
  return {
    path,
    choices: new Choices(configurations),
    optionsOf: (name: string) => resolveOptions(configurations.optionsFor(path(name))),
  };
}

describe('a choice for a dataset', () => {
  it('of fields hides no classifier, and is for its own files', () => {
    const { path, choices, optionsOf } = projectOf({ 'rtd-guard.json': { victim: 'org/ours' } });
    choices.save([path('data/a.csv')], { field: ['body'] });
    assert.deepEqual(
      ['data/a.csv', 'data/b.csv'].map(optionsOf).map(({ victim, field }) => [victim, field]),
      [
        ['org/ours', ['body']],
        ['org/ours', undefined],
      ],
    );
    assert.ok(!existsSync(path('data/rtd-guard.json')));
  });

  it("of a classifier or a calibration serves its folder, and leaves other datasets' alone", () => {
    const { path, choices, optionsOf } = projectOf({ 'rtd-guard.json': { victim: 'org/ours' }, 'trusted/t.csv': '' });
    choices.save([path('data/a.csv')], { victim: 'org/new' });
    choices.save([path('data/a.csv')], { calibration });
    assert.deepEqual(
      ['data/b.csv', 'other/c.csv'].map(optionsOf).map((options) => [options.victim, options.calibration]),
      [
        ['org/new', calibration],
        ['org/ours', undefined],
      ],
    );
  });
});

describe('rtd-guard.json of version 1', () => {
  for (const [written, detector] of [
    [{ threshold: 0.5 }, 'rtd-plus'],
    [{ version: 1, discriminator: 'org/german' }, 'rtd-plus'],
    [{ threshold: 0.5, detector: 'confidence' }, 'confidence'],
    [{ threshold: 0.5, victim: 'none' }, 'rtd-cascade'],
    [{ topK: 2 }, 'rtd-cascade'],
  ] as const) {
    it(`means ${detector} by ${JSON.stringify(written)}, before and after it is written to`, () => {
      const { path, choices, optionsOf } = projectOf({ 'rtd-guard.json': written });
      assert.equal(optionsOf('data/b.csv').detector, detector);
      choices.save([path('data/a.csv')], { field: ['body'] });
      assert.deepEqual(
        [optionsOf('data/b.csv').detector, JSON.parse(readFileSync(path('rtd-guard.json'), 'utf8')).version],
        [detector, 2],
      );
    });
  }

  for (const fixture of ['rtd-guard-1.json', 'files-1.json', 'calibration-1.json']) {
    it(`keeps all that ${fixture} says when it becomes version 2, and still hides the one above`, () => {
      const { path, choices, optionsOf } = projectOf({
        'rtd-guard.json': { allowWords: ['outer'] },
        'data/rtd-guard.json': stored(fixture),
      });
      const meaning = () => ['data/b.csv', 'data/nli.tsv', 'data/chats/a.jsonl'].map(optionsOf);
      const before = meaning();
      choices.save([path('data/a.csv')], { field: ['title'] });
      assert.match(readFileSync(path('data/rtd-guard.json'), 'utf8'), /"version": 2/);
      assert.deepEqual(
        [meaning(), before[0].allowWords, optionsOf('data/a.csv').field],
        [before, undefined, ['title']],
      );
    });
  }
});

describe('rtd-guard.json of version 2', () => {
  it('adds to the one above, and takes a threshold for the default detector', () => {
    const { optionsOf } = projectOf({
      'rtd-guard.json': { victim: 'org/ours' },
      'data/rtd-guard.json': { version: 2, threshold: 1 },
    });
    const { victim, detector, threshold } = optionsOf('data/a.csv');
    assert.deepEqual([victim, detector, threshold], ['org/ours', 'rtd-cascade', 1]);
  });
});

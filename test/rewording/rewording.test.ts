import assert from 'node:assert/strict';
import { join } from 'node:path';
import { textOf } from '../../src/core/span';
import { readNeighbours } from '../../src/rewording/thesaurus';
import { WordNet } from '../../src/rewording/wordnet';
import { reword, swap, swappableWords } from '../../src/rewording/words';
import { folderWith, ROOT } from '../support/files';

describe('rewording', () => {
  it('swaps whole words in their own case, and says where they now stand', () => {
    const text = "Good 4K film , is n't it 's WELL-made";
    const words = swappableWords(text);
    assert.deepEqual(
      words.map(({ word }) => word),
      ['good', 'film', 'is', 'it', 'well', 'made'],
    );
    const reworded = reword(
      text,
      [words[4], words[0]].map((word) => swap(text, word, 'splendid')),
    );
    assert.equal(reworded.text, "Splendid 4K film , is n't it 's SPLENDID-made");
    assert.deepEqual(
      reworded.changed.map((span) => textOf(reworded.text, span)),
      ['Splendid', 'SPLENDID'],
    );
  });

  it('finds synonyms of inflected words in WordNet, and knows opposites', async () => {
    const wordNet = await WordNet.read(join(ROOT, 'dist/wordnet.json'));
    assert.ok(wordNet.synonymsOf('movies').includes('flick') && wordNet.synonymsOf('purchased').includes('buy'));
    assert.deepEqual(wordNet.synonymsOf('constructor'), ['builder']);
    assert.deepEqual(
      ['dull', 'ugly', 'hideous', 'table'].map((other) => wordNet.canStandFor('beautiful', other)),
      [true, false, false, false],
    );
  });

  it('reads a file of neighbours, or says what it should look like', async () => {
    const folder = folderWith({ 'good.json': '{"Film": ["movie", "film"]}', 'bad.json': '{"film": "movie"}' });
    assert.deepEqual((await readNeighbours(join(folder, 'good.json'))).synonymsOf('film'), ['movie']);
    await assert.rejects(readNeighbours(join(folder, 'bad.json')), /as a JSON object like .*see "film"/);
  });
});

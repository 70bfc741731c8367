import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Shell } from '../../src/cli/shell';
import { EMBEDDERS } from '../../src/core/options';
import { queriesOf } from '../../src/core/query';
import { embedderFor } from '../../src/scan/engine/embedder-choice';
import expected from '../fixtures/embedders/expected.json';
import { assertClose } from '../support/assertions';
import { cli, scan } from '../support/cli';
import { NEVER, recorder } from '../support/fakes';
import { folderWith, ROOT, tinyEmbedder, tinyModel, toJsonl, withKeys } from '../support/files';

const embed = (reference: string, texts = expected.texts) =>
  new Shell(recorder(), join(ROOT, 'dist')).run(folderWith(), { cache: false }, async ({ engine, optionsFor }) =>
    (await engine.openEmbedder(reference, optionsFor(undefined))).embed(queriesOf(texts), NEVER),
  );
const numbersOf = (vectors, length?: number) => vectors.flatMap((vector) => [...vector].slice(0, length));

describe('a sentence encoder', () => {
  for (const [name, vectors] of Object.entries(expected.vectors)) {
    it(`gives the vectors of sentence-transformers for the recipe "${name}"`, async () => {
      assertClose(numbersOf(await embed(tinyEmbedder(name))), vectors.flat(), 1e-5);
    });
  }

  for (const name of Object.values(EMBEDDERS)) {
    it(`gives those of ${name} @real`, async () => {
      const vectors = expected.public[name.replace(/.*\//, '')];
      assertClose(numbersOf(await embed(name, expected.publicTexts), 16), vectors.flat(), 1e-4);
    });
  }

  it('follows the files of older versions, with their limit of tokens', async () => {
    const folder = tinyEmbedder('prompt', {
      'config_sentence_transformers.json': {},
      'sentence_bert_config.json': { max_seq_length: 8, do_lower_case: false },
      '1_Pooling/config.json': { pooling_mode_cls_token: true, pooling_mode_mean_tokens: false },
    });
    const long = await embed(folder).catch((error) => error);
    assert.match(long.message, /longer than the model's 8 tokens/);
    writeFileSync(join(folder, 'sentence_bert_config.json'), '{"max_seq_length": 30}');
    const [short, tooLong] = await embed(folder, [expected.texts[0], 'joy '.repeat(58)]);
    assertClose([...short], expected.vectors.cls[0], 1e-5);
    assert.equal(tooLong.overflow, 2);
  });

  it('is refused with the name of what is not supported', async () => {
    const modules = ['Transformer', 'LSTM'].map((name) => ({ type: `sentence_transformers.models.${name}`, path: '' }));
    for (const [file, json, message] of [
      ['modules.json', modules, /it has the module LSTM, which is not supported/],
      ['modules.json', [{ type: 'custom_st.Transformer', path: '' }], /the module custom_st\.Transformer/],
      ['2_Dense/config.json', { activation_function: 'torch.nn.modules.activation.Mish' }, /a dense layer with Mish/],
    ]) {
      await assert.rejects(embed(tinyEmbedder('dense', { [file]: json })), message);
    }
  });

  it('goes on giving the mean to a stand-in of version 1, which was fitted on that', async () => {
    const rows = Array.from({ length: 60 }, (_, index) => ({
      text: `${index % 2 ? 'a joy' : 'dull'} ${index}`,
      label: index % 2,
    }));
    const [cwd, encoder] = [folderWith({ 'a.jsonl': toJsonl(rows) }), tinyModel('bert-masked')];
    await cli(['fit', 'victim', 'a.jsonl', '--output', 'v', '--embedder', encoder], { cwd });
    const scanWith = (keys: object) => {
      const manifest = join(cwd, 'v/victim.json');
      writeFileSync(manifest, withKeys(keys)(readFileSync(manifest)));
      return scan(['a.jsonl', '--victim', 'v', '--detector', 'confidence'], { cwd });
    };
    const scoresOf = ({ passages }) => passages.map(({ score }) => score);
    const before = scoresOf(await scanWith({}));
    assert.equal(before.length, 60);
    assert.deepEqual(scoresOf(await scanWith({ version: 1, encoder: tinyEmbedder('dense') })), before);
    assert.match((await scanWith({ version: 2 })).stderr, /not the one that it was fitted on/);
  });

  it('is the multilingual one by default where a fifth of the rows are not English', async () => {
    const rowsWith = (foreign: number) =>
      queriesOf([
        ...Array(100 - foreign).fill('The parcel came a day early, and nothing in it was broken.'),
        ...Array(foreign).fill('Das Paket kam einen Tag früher, und nichts darin war zerbrochen.'),
      ]);
    assert.deepEqual(
      await Promise.all([
        embedderFor('auto', rowsWith(5)),
        embedderFor('auto', rowsWith(30)),
        embedderFor('own', rowsWith(90)),
      ]),
      [EMBEDDERS.english, EMBEDDERS.multilingual, 'own'],
    );
  });
});

import assert from 'node:assert/strict';
import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import expected from '../fixtures/models/expected.json';
import { assertClose } from '../support/assertions';
import { scan } from '../support/cli';
import { alteredModel, folderWith, tinyModel, toJsonl, withKeys } from '../support/files';
import { mockHub } from '../support/mock-hub';

describe('a LoRA adapter as the victim', () => {
  const cwd = folderWith({ 'rows.jsonl': toJsonl(expected.texts.map((text) => ({ text }))) });
  const ask = (victim: string, env = {}) =>
    scan(['rows.jsonl', '--field', 'text', '--detector', 'confidence', '--victim', victim], { cwd, env });
  const assertAnswers = ({ passages, stderr }, name: string) => {
    assert.equal(passages.length, expected.texts.length, stderr);
    assertClose(
      passages.flatMap(({ before }) => Object.values(before.probabilities)),
      expected.adapters[name].flat(),
      1e-5,
    );
  };

  for (const [name, classes] of [
    ['lora-modernbert', ['ham', 'spam']],
    ['lora-bert', ['LABEL_0', 'LABEL_1']],
  ] as const) {
    it(`gives PEFT's answers, under the names of its own head: ${name}`, async () => {
      const result = await ask(tinyModel(name));
      assertAnswers(result, name);
      assert.deepEqual(Object.keys(result.passages[0].before.probabilities), classes);
    });
  }

  it('comes from the hub with its base, and then works offline', async () => {
    const adapter = alteredModel('lora-modernbert', {
      'adapter_config.json': withKeys({ base_model_name_or_path: 'org/base' }),
    });
    const hub = await mockHub({ 'org/adapter': adapter, 'org/base': tinyModel('modernbert-masked') });
    try {
      assertAnswers(await ask('org/adapter', hub.env), 'lora-modernbert');
      assertAnswers(await ask('org/adapter', { ...hub.env, HF_HUB_OFFLINE: '1' }), 'lora-modernbert');
    } finally {
      await hub.close();
    }
  });

  it('is another victim once its base has changed', async () => {
    const folder = folderWith();
    for (const name of ['lora-bert', 'bert-classifier']) {
      cpSync(tinyModel(name), join(folder, name), { recursive: true });
    }
    const first = await ask(join(folder, 'lora-bert'));
    appendFileSync(join(folder, 'bert-classifier/config.json'), ' ');
    assert.notEqual((await ask(join(folder, 'lora-bert'))).summary.victim, first.summary.victim);
  });

  it('names a base that is not there', async () => {
    const lost = alteredModel('lora-bert', {
      'adapter_config.json': withKeys({ base_model_name_or_path: '/gone/base' }),
    });
    const { code, stderr } = await ask(lost);
    assert.equal(code, 2);
    assert.match(stderr, /LoRA adapter for \/gone\/base, and it is neither a folder nor a hub id/);
  });
});

describe('gradmask', () => {
  const cwd = folderWith({ 'rows.jsonl': toJsonl([{ text: expected.texts[1] }]) });
  const run = (victim: string) =>
    scan(['rows.jsonl', '--detector', 'gradmask', '--victim', tinyModel(victim)], { cwd });

  it('says before any row that a victim has no gradients', async () => {
    const { code, stdout, stderr } = await run('deberta-v2');
    assert.deepEqual([code, stdout], [2, '']);
    assert.match(stderr, /gradmask needs the classifier's gradients.*Conv operation/);
  });

  it('takes them through an adapter', async () => {
    assert.equal((await run('lora-modernbert')).passages[0].tokens.length, 1);
  });
});

import assert from 'node:assert/strict';
import { appendFileSync, cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_VICTIM } from '../../src/core/options';
import { Hub } from '../../src/models/hub/hub';
import { hubSettings } from '../../src/models/hub/settings';
import { describeDownload } from '../../src/models/inventory';
import { ModelLibrary } from '../../src/models/model-library';
import { NEVER, recorder } from '../support/fakes';
import { alteredModel, folderWith, ROOT, tinyModel, withKeys } from '../support/files';
import { mockHub } from '../support/mock-hub';

const ELECTRA = 'google/electra-small-discriminator';
const STAND_IN = 'builtin';

describe('the model library', () => {
  let hub, observer;
  const library = (env = {}) =>
    new ModelLibrary(new Hub(hubSettings({ ...hub.env, ...env }), observer), observer, join(ROOT, 'models'));
  const locate = (reference, use?) => library().locate(reference, use, NEVER);

  beforeEach(async () => {
    observer = recorder();
    hub = await mockHub({
      'org/model': tinyModel('bert-classifier'),
      [ELECTRA]: tinyModel('electra-legacy'),
      'FacebookAI/roberta-base': tinyModel('roberta-masked'),
    });
  });
  afterEach(() => hub.close());

  it('renames a folder model when its files change, and knows a copy of it by its digest', async () => {
    const folder = alteredModel('bert-bfloat16', {});
    const first = await locate(folder);
    const clonedOnWindows = (bytes) => bytes.toString().replaceAll('\n', '\r\n');
    const copy = await locate(
      alteredModel('bert-bfloat16', { 'config.json': clonedOnWindows, 'vocab.txt': clonedOnWindows }),
    );
    appendFileSync(join(folder, 'model.safetensors'), ' ');
    const changed = await locate(folder);
    assert.deepEqual([copy.name === first.name, copy.digest === first.digest], [false, true]);
    assert.deepEqual([changed.name === first.name, changed.digest === first.digest], [false, false]);
  });

  describe('refuses, in a folder and before any large download,', () => {
    const adding = (folder, files) => (cpSync(folderWith(files), folder, { recursive: true }), folder);
    const adapter = (keys) =>
      alteredModel('lora-bert', { 'adapter_config.json': withKeys({ base_model_name_or_path: 'org/model', ...keys }) });
    const japanese = withKeys({ tokenizer_class: 'BertJapaneseTokenizer' });
    const cases = {
      DoRA: [() => adapter({ use_dora: true }), 'classifier', /adapter with "use_dora".*AutoPeftModel/s],
      'a LoRA that changed its base': [() => adapter({ init_lora_weights: 'pissa' }), 'classifier', /"pissa"/],
      'another method of PEFT': [() => adapter({ peft_type: 'IA3' }), 'classifier', /the method IA3/],
      'a LoRA adapter as a discriminator': [() => adapter({}), 'encoder', /adapter, which can only be a classifier/],
      'a LoRA adapter for an architecture that we lack': [
        () => {
          hub.models['org/llama'] = alteredModel('bert-classifier', {
            'config.json': withKeys({ model_type: 'llama' }),
          });
          return adapter({ base_model_name_or_path: 'org/llama' });
        },
        'classifier',
        /adapter for org\/llama.*"llama".*def predict\(texts\)/s,
      ],
      'an entailment model that we lack, with the lines for zero-shot': [
        () =>
          alteredModel('bert-classifier', {
            'config.json': withKeys({ model_type: 'bart', id2label: { 0: 'entailment' } }),
          }),
        'classifier',
        /python:victim\.py:predict.*pipeline\("zero-shot-classification"/s,
      ],
      'a SetFit model, whose encoder alone would load': [
        () => adding(alteredModel('bert-classifier', {}), { 'model_head.pkl': '' }),
        'classifier',
        /is a SetFit model.*SetFitModel\.from_pretrained/s,
      ],
      'a SentencePiece model of an unknown family': [
        () => adding(alteredModel('xlm-roberta-classifier', { 'tokenizer.json': null }), { 'spiece.model': '' }),
        'classifier',
        /only as a SentencePiece model \(spiece\.model\).*save_pretrained/,
      ],
      'another tokenizer in config.json': [
        () => alteredModel('bert-bfloat16', { 'config.json': japanese }),
        'classifier',
        /config\.json names the tokenizer BertJapaneseTokenizer/,
      ],
      'another tokenizer, although there is a tokenizer.json': [
        () => alteredModel('bert-classifier', { 'tokenizer_config.json': japanese }),
        'classifier',
        /tokenizer_config\.json names the tokenizer BertJapaneseTokenizer/,
      ],
      'a tokenizer that needs its tokenizer.json': [
        () => alteredModel('roberta-classifier', { 'config.json': withKeys({ tokenizer_class: 'HerbertTokenizer' }) }),
        'classifier',
        /cannot reproduce from vocab\.json.*save_pretrained/,
      ],
      'an ONNX export without a tokenizer.json': [
        () => alteredModel('albert-onnx', { 'tokenizer.json': null }),
        'classifier',
        /needs a tokenizer\.json/,
      ],
      'an ONNX export as a discriminator': [() => tinyModel('albert-onnx'), 'encoder', /architecture, "albert"/],
      'an encoder as a language model': [() => tinyModel('bert-masked'), 'languageModel', /not a GPT-2/],
    };
    for (const [title, [make, use, expected]] of Object.entries(cases)) {
      it(title, async () => {
        for (const reference of [(hub.models['org/unfit'] = make()), 'org/unfit']) {
          await assert.rejects(locate(reference, use), ({ message }) => {
            assert.match(message, expected);
            return !message.includes('HF_TOKEN');
          });
        }
        assert.equal(hub.requests.filter(({ isCdn }) => isCdn).length, 0);
      });
    }
  });

  it('downloads as a victim no model that was never trained to classify, unless it is pulled', async () => {
    await assert.rejects(locate('FacebookAI/roberta-base', 'classifier'), /RobertaForMaskedLM.*no classification head/);
    assert.equal(hub.requests.filter(({ isCdn }) => isCdn).length, 0);
    const { name } = await library().pull('FacebookAI/roberta-base', NEVER);
    assert.equal((await locate('FacebookAI/roberta-base', 'classifier')).name, name);
  });

  it('takes only the checkpoint of an embedder that has an export too', async () => {
    const both = (hub.models['org/both'] = alteredModel('bert-classifier', {}));
    cpSync(tinyModel('albert-onnx/onnx'), join(both, 'onnx'), { recursive: true });
    const { folder } = await locate('org/both', 'embedder');
    const has = (name) => existsSync(join(folder, name));
    assert.deepEqual([has('onnx/model.onnx'), has('model.safetensors')], [false, true]);
  });

  describe('for the automatic discriminator', () => {
    const auto = async (env = {}) => (await library(env).locateDiscriminator('auto', NEVER)).name.split('@')[0];

    it('takes ELECTRA', async () => {
      assert.equal(await auto(), ELECTRA);
      assert.deepEqual(observer.notices, []);
    });

    for (const status of [401, 403, 404]) {
      it(`takes the stand-in after a ${status}, says so, and remembers until a pull`, async () => {
        hub.models[ELECTRA] = status;
        assert.equal(await auto(), STAND_IN);
        assert.match(observer.notices[0].message, new RegExp(`refused ${ELECTRA}.*${status}.*${STAND_IN}`));
        hub.models[ELECTRA] = tinyModel('electra-legacy');
        hub.requests.length = 0;
        assert.equal(await auto(), STAND_IN);
        assert.deepEqual(hub.requests, []);
        await library().pull('auto', NEVER);
        assert.equal(await auto(), ELECTRA);
      });
    }

    it('remembers a refusal that version 0.1.0 noted, and leaves no file in the root of the cache', async () => {
      writeFileSync(join(hub.cache, 'rtd-guard-refused--google--electra-small-discriminator.txt'), 'it answered 403');
      assert.equal(await auto(), STAND_IN);
      assert.deepEqual(readdirSync(hub.cache), ['.locks', 'models--FacebookAI--roberta-base']);
    });

    it('takes no stand-in for a bad token, or for a no from the CDN', async () => {
      const model = hub.models[ELECTRA];
      hub.models[ELECTRA] = { gated: model };
      await assert.rejects(auto({ HF_TOKEN: 'hf_expired' }), /Renew your token/);
      hub.models[ELECTRA] = model;
      hub.interceptCdn = (_, response) => response.writeHead(403).end();
      await assert.rejects(auto(), /Cannot download .* answered 403/);
      hub.interceptCdn = () => undefined;
      assert.equal(await auto(), ELECTRA);
    });

    it('takes no stand-in for an outage, or for ELECTRA by name', async () => {
      hub.models[ELECTRA] = 503;
      await assert.rejects(auto(), /answered 503/);
      hub.models[ELECTRA] = 403;
      await assert.rejects(library().locateDiscriminator(ELECTRA, NEVER), /answered 403/);
      hub.close();
      await assert.rejects(auto(), /cannot be reached/);
    });

    it('gives the size of the download without a request', async () => {
      assert.equal(
        await describeDownload(library(), [DEFAULT_VICTIM, 'auto']),
        'about 324 MB of models (771 MB if your hub refuses ELECTRA)',
      );
      assert.equal(await describeDownload(library(), ['builtin']), 'about 502 MB of models');
      assert.deepEqual(hub.requests, []);
      hub.models[DEFAULT_VICTIM] = tinyModel('bert-classifier');
      await Promise.all([auto(), locate(DEFAULT_VICTIM)]);
      assert.equal(await describeDownload(library(), [DEFAULT_VICTIM, 'auto']), undefined);
    });
  });
});

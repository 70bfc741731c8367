import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { DEFAULT_VICTIM } from '../../src/core/options';
import { Hub } from '../../src/inference/hub/hub';
import { hubSettings } from '../../src/inference/hub/settings';
import { describeDownload } from '../../src/inference/inventory';
import { ModelLibrary } from '../../src/inference/model-library';
import { NEVER, recorder } from '../support/fakes';
import { alteredModel, folderWith, ROOT, tinyModel } from '../support/files';
import { COMMIT, mockHub } from '../support/mock-hub';

const ELECTRA = 'google/electra-small-discriminator';
const STAND_IN = 'builtin';
const WEIGHTS = readFileSync(tinyModel('bert-classifier/model.safetensors'));

describe('the model library', () => {
  let hub, observer;
  const library = (env = {}) =>
    new ModelLibrary(new Hub(hubSettings({ ...hub.env, ...env }), observer), observer, join(ROOT, 'models/builtin'));
  const locate = (id = 'org/model', env = {}) => library(env).locate(id, NEVER);
  const weightsOf = ({ folder }) => readFileSync(join(folder, 'model.safetensors'));
  const ranges = () => hub.requests.filter(({ isCdn }) => isCdn).map(({ range }) => range);
  const breakOff = (response, bytes) =>
    response
      .writeHead(200, { 'content-length': bytes.length })
      .write(bytes.subarray(0, 5000), () => setTimeout(() => response.destroy(), 50)) || true;

  beforeEach(async () => {
    observer = recorder();
    hub = await mockHub({
      'org/model': tinyModel('bert-classifier'),
      [ELECTRA]: tinyModel('electra-legacy'),
      'FacebookAI/roberta-base': tinyModel('roberta-masked'),
    });
  });
  afterEach(() => hub.close());

  it('downloads into the standard cache layout, with progress', async () => {
    const model = await locate();
    const root = join(hub.cache, 'models--org--model');
    assert.deepEqual(model, {
      name: `org/model@${COMMIT}`,
      folder: join(root, 'snapshots', COMMIT),
      isImmutable: true,
    });
    assert.equal(readFileSync(join(root, 'refs/main'), 'utf8'), COMMIT);
    assert.deepEqual(weightsOf(model), WEIGHTS);
    assert.equal(readdirSync(join(root, 'blobs')).length, 4);
    assert.deepEqual(observer.downloads.at(-1), {
      model: 'org/model',
      file: 'model.safetensors',
      received: WEIGHTS.length,
      total: WEIGHTS.length,
      ended: true,
    });
  });

  it('sends the token to the hub and not to its CDN', async () => {
    await locate();
    assert.deepEqual(
      new Set(hub.requests.map(({ isCdn, authorization }) => `${isCdn} ${authorization}`)),
      new Set(['false Bearer secret', 'true undefined']),
    );
  });

  it('fetches shards and ONNX exports', async () => {
    Object.assign(hub.models, { 'org/shards': tinyModel('bert-masked'), 'org/export': tinyModel('albert-onnx') });
    assert.ok(existsSync(join((await locate('org/shards')).folder, 'model-00003-of-00003.safetensors')));
    assert.ok(existsSync(join((await locate('org/export')).folder, 'onnx/model.onnx')));
  });

  it('makes no request for a model that it has, by branch or by commit', async () => {
    const model = await locate();
    hub.requests.length = 0;
    assert.deepEqual([await locate(), await locate(model.name)], [model, model]);
    assert.deepEqual(hub.requests, []);
  });

  it('resumes in a later run from what an earlier one received', async () => {
    hub.intercept = (request, response, bytes) =>
      request.headers.range ? response.writeHead(503).end() : breakOff(response, bytes);
    await assert.rejects(locate(), /Cannot download the model org\/model.*503/);
    hub.intercept = () => undefined;
    hub.requests.length = 0;
    assert.deepEqual(weightsOf(await locate()), WEIGHTS);
    assert.deepEqual(ranges(), ['bytes=5000-']);
  });

  it('starts again when the server ignores the range', async () => {
    hub.intercept = (request, response, bytes) =>
      request.headers.range ? response.end(bytes) : breakOff(response, bytes);
    assert.deepEqual(weightsOf(await locate()), WEIGHTS);
    assert.deepEqual(ranges(), [undefined, 'bytes=5000-']);
  });

  it('keeps nothing whose hash is wrong', async () => {
    hub.intercept = (request, response, bytes) => response.end(bytes.fill(1, 9000, 9001));
    await assert.rejects(locate(), /model\.safetensors arrived damaged/);
    assert.equal(readdirSync(join(hub.cache, 'models--org--model/blobs')).length, 3);
    assert.equal(await library().missingFor('org/model'), 'org/model');
  });

  it('downloads a file once when two ask at the same time', async () => {
    for (const model of await Promise.all([locate(), locate()])) assert.deepEqual(weightsOf(model), WEIGHTS);
    assert.equal(ranges().length, 1);
  });

  it('repairs a damaged file and takes a new commit on pull', async () => {
    writeFileSync(realpathSync(join((await locate()).folder, 'model.safetensors')), Buffer.alloc(WEIGHTS.length));
    hub.commit = 'a'.repeat(40);
    await library().pull('org/model', NEVER);
    const model = await locate();
    assert.deepEqual([model.name, weightsOf(model)], [`org/model@${hub.commit}`, WEIGHTS]);
  });

  it('says why a model cannot be had', async () => {
    await assert.rejects(locate('org/typo'), /org\/typo.*answered 401.*Check the name, and set HF_TOKEN/);
    await assert.rejects(locate('../no/such/folder'), /neither a folder nor a hub id/);
    await assert.rejects(locate('org/model', { HF_HUB_OFFLINE: '1' }), /HF_HUB_OFFLINE/);
    hub.models['org/evil'] = alteredModel('bert-masked', {
      'model.safetensors.index.json': () => '{"weight_map": {"w": "../../escape"}}',
    });
    await assert.rejects(locate('org/evil'), /not a plain file name/);
  });

  it('renames a folder model when its files change', async () => {
    const folder = alteredModel('bert-classifier', {});
    const { name } = await locate(folder);
    appendFileSync(join(folder, 'model.safetensors'), ' ');
    assert.notEqual((await locate(folder)).name, name);
  });

  describe('for the automatic discriminator', () => {
    const auto = async () => (await library().locateDiscriminator('auto', NEVER)).name.split('@')[0];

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

describe("Hugging Face's variables", () => {
  it('are read in their order, with ~ and $NAME expanded', () => {
    assert.equal(hubSettings({}).cache, join(homedir(), '.cache/huggingface/hub'));
    assert.equal(hubSettings({ XDG_CACHE_HOME: '/x' }).cache, resolve('/x/huggingface/hub'));
    assert.equal(hubSettings({ XDG_CACHE_HOME: '/x', HF_HOME: '~/$WHO', WHO: 'me' }).cache, join(homedir(), 'me/hub'));
    assert.equal(hubSettings({ HF_HOME: '/x', HF_HUB_CACHE: '/y' }).cache, resolve('/y'));
    assert.equal(hubSettings({ HF_HOME: folderWith({ token: 'hf_stored\n' }) }).token, 'hf_stored');
    assert.equal(hubSettings({ HF_ENDPOINT: 'https://mirror.example/' }).endpoint, 'https://mirror.example');
  });
});
